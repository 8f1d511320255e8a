"""From stored responses to stored results. Web processes import only `runs`, `jobs`, `plans` and `links`."""
