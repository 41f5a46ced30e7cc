"""Finding the smallest table on which somebody's own implementation is wrong.

`script` takes the code from its file, and `discovery` finds out which of the `calls` it wants. `trials` tries
that call on the `tables`, an `implementation` makes it under a `guard`, and a file in `tasks` judges it.
"""
