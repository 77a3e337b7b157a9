"""Bringing in memory from a file.

`files` finds the rows, with `downloads` for our own format. `kinds` says what each kind of row
may hold and how it is kept. `actions` moves an import from preview to report, `writing` writes
one row in its author's name, and `access` reads how it went.
"""
