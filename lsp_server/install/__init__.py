"""Adding agent-modes to another program's configuration, and taking it out again.

Each target only plans: it returns the files as they should be, and `plan.carry_out` writes them.
"""
