"""The data frames that an analysis works on."""
