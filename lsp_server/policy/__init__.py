"""Deciding a tool call, as a pure function of the mode, the call and its context."""
