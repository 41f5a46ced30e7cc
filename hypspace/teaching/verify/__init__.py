"""Finding the smallest table on which somebody's own implementation is wrong.

`script` takes the code from its file, `discovery` finds out how to call it, `trials` tries it on the tables,
and a file in `tasks` judges each result.
"""
