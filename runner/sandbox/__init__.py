"""Isolation for the code of agents and tasks."""
