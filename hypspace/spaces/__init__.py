"""The hypothesis classes, one to a file, and the table of their names."""
