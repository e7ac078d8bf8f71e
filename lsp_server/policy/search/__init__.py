"""Finding the denied files that a search would open."""
