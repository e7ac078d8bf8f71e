"""The language server. A module holds one feature, and only converts and calls inward."""
