"""What the agent did, worked out once from the evidence for every key-less rule to read."""
