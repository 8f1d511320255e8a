"""What the whole REST API shares: its routes, tokens, rate limit, errors and schema."""
