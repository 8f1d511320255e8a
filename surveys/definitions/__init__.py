"""A study as data: its steps, questions and settings. No Django."""
