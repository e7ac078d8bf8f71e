"""The server's handlers. A module holds one feature, and only converts and calls inward."""
