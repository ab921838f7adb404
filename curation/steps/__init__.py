"""The seven steps on a draft. A command and the wizard call the same function for each."""
