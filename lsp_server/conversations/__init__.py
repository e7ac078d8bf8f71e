"""The agents at work: where each belongs, which mode it has, and what it has done."""
