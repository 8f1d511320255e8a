"""The REST API for scores, results and downloads. Its views hold no rules."""
