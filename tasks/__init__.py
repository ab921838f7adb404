"""What a task is: its schema, its metrics and scoring, and the built-in tasks."""
