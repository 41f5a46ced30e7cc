"""Reading what students type. Each type of answer has a grammar that accounts for the whole text.

A reader raises `InputError` for an answer that it does not understand. It sees the table, and never the key.
"""

from hypspace.teaching.answers.numbers import read_count
