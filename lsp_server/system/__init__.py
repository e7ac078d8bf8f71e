"""Files, paths, programs and locks. Nothing here knows what a mode is."""
