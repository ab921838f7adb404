"""The wizard that leads a maintainer through the seven steps of curation."""
