"""What a hypothesis space is, and what is left of one after some examples."""
