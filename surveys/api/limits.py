"""How much a client may ask. The schema's introduction quotes these."""

REQUESTS_A_MINUTE = 6000
FILE_COST = 50
"""A request that draws or takes a file counts as this many."""
BODY_BYTES = 2_000_000
BODY_DEPTH = 20
BODY_VALUES = 200_000
PAGE_SIZE = 100
LARGEST_PAGE = 1000
