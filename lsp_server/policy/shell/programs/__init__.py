"""What each program does with its arguments, as tables, in a file for each family."""
