"""Building a new scale in the admin: expert review of a pool, then derivation from answers to it."""
