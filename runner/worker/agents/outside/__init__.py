"""Agents that are other people's programs. They run in the sandbox, behind the gateway."""
