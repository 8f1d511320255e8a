"""What people decided in trials, and how they relied on advice. Start at `summary.decisions`."""
