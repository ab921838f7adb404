"""From a sealed task and an agent to a run."""
