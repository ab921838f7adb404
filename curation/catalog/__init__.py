"""Papers With Code: its archive, searched offline, and the live services."""
