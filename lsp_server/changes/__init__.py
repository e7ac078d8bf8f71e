"""Recording what each agent changes, taking that back, and changing the user's files all at once."""
