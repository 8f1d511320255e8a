"""Publishing a run to viewers and share links."""
