"""The ladder of spaces, the lectures' learners, and their evaluation."""
