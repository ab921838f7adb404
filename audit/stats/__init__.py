"""Statistics on the outcomes of runs."""
