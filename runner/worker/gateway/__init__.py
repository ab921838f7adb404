"""A run's only way to a model. It holds the key, keeps the budgets and records each exchange."""
