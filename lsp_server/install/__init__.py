"""Adding agent-modes to another program's configuration, and taking it out again.

An installer only describes its files, and how our entry goes into and out of each. `plan` does the rest.
"""
