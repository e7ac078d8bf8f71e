"""Background runs: an agent at work on its own copy of the repository, under a mode."""
