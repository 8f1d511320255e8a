"""Confirmatory factor analysis and measurement invariance, with the conventions of lavaan."""
