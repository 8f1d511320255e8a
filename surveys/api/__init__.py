"""The REST API for studies, responses and imports. Its views call the functions that the admin and commands call."""
