"""Holding a tool call to its mode. Every real call enters at `authorize.authorize`."""
