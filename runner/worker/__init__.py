"""One run: its agent, sandboxes and journal. Never imports the store."""
