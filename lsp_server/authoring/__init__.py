"""Help with writing a modes file. It all works from `scanner`, so it goes on working in a half-typed file."""
