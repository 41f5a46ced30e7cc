"""The only code that touches HiGHS or oxidd. Solvers propose; exact arithmetic decides."""
