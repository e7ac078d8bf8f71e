"""What a command exits with."""

YES = 0
NO = 1  # errors were found, or something was denied or refused
MISUSE = 2
ASK = 3  # `can` found that the user must approve
