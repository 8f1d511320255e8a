"""From stored responses to stored results. Start at `runs`."""
