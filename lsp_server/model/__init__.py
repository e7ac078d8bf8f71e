"""Modes, tools and settings, as frozen values. They are NamedTuples, which are cheap to import."""
