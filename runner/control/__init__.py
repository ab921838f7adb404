"""The scheduler, and what users ask of it."""
