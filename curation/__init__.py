"""From a paper and its repository to a sealed task."""
