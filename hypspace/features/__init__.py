"""Feature makers: the modelling step that comes before any space is chosen."""
