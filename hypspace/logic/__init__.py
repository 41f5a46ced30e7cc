"""The rule language: its nodes, and how they are parsed, printed, evaluated, compared and minimised."""
