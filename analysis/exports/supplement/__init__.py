"""The archive that goes with a paper."""
