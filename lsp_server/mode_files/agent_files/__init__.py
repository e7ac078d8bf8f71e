"""Reading other programs' agent files as modes. What a mode cannot express is withheld, and listed."""
