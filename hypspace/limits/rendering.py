"""Limits on what is drawn, displayed in a notebook, and asked of the live page."""

# Nodes in one picture of a graph. Files in .dot and .graphml hold them all.
DRAWN_NODES = 80
# Edges in one picture; laying out a dense lattice takes long, and shows little.
DRAWN_EDGES = 400
# Lines of one label in a picture.
LABEL_LINES = 8
# Lines of one formula or paragraph in a picture.
PARAGRAPH_LINES = 12
# Blocks of one stack, and rows and columns of one table, in a picture.
DRAWN_ROWS = 40
# Pixels along the longer side of a PNG.
PNG_SIDE = 6_000

# Rows and columns of one table in a notebook.
NOTEBOOK_ROWS = 40
# Letters of one paragraph or cell in a notebook.
NOTEBOOK_LETTERS = 2_000
# Letters of HTML in one display; the blocks past it are counted.
NOTEBOOK_SIZE = 300_000

# Letters in the address of a view of the live page, which holds any pasted table.
ADDRESS_LETTERS = 300_000
# Letters of any one field of the page but the table.
FIELD_LETTERS = 5_000
# Instances that can be clicked on the page, and labels that can be changed there.
BOARD_INSTANCES = 150
# Features in the page's table of instances.
BOARD_FEATURES = 30
# Seconds of work for one view, unless --time-limit says otherwise.
VIEW_SECONDS = 5.0
# Open connections to the page.
CONNECTIONS = 64
