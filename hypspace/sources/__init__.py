"""Reading examples from files, data frames, formulas and puzzles.

`loading` is the way in. A reader in `formats` brings a source to `cells` of text, and `table` finds the
header and the rows among them. `roles` says what each column is for, `shorthand` writes the rows out in full,
`columns` gives the cells their meaning, and `examples` makes the dataset. Where a table has several
readings, `choices` asks.
"""

import lazy_loader

# The names in `__init__.pyi` load on first use, so that the command line can read `options` without numpy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
