"""Limits of the learners and of their evaluation."""

# The default number of passes for a learner that takes one row at a time: as many as make this many
# visits to rows, but within these bounds.
ROW_VISITS = 100_000
FEWEST_PASSES, MOST_PASSES = 20, 1_000
# The same for batch gradient descent, whose passes are cheap: visits to cells, and the most passes.
CELL_VISITS = 200_000_000
MOST_BATCH_PASSES = 20_000
# Train and test splits in one evaluation.
SPLITS = 100_000
# Past this many columns, a table of steps leaves the weights out.
STEP_COLUMNS = 12
# Points in a plotted line. A longer run is drawn through evenly spaced steps.
PLOTTED_STEPS = 1_000
# Points, and samples of them, in the overfitting experiment. Higher degrees are beyond a double's precision.
POLYNOMIAL_POINTS = 1_000
POLYNOMIAL_DEGREE = 20
POLYNOMIAL_SAMPLES = 20_000
