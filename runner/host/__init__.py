"""What runs on a host for the scheduler: it takes tasks, starts workers and sends journals."""
