"""Works out what a repository needs to run, and why it does not."""
