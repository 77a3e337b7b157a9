"""Bringing in memory from a file.

`files` finds the rows, with a module of `readers` for each shape and `columns` for their names.
`kinds` says what each kind of row may hold and how it is kept. For an admin's import, `actions`
moves it from preview to report, `writing` writes one row in its author's name, and `access` reads
how it went. In `choosing`, a person or a manager ticks the lines to keep, in one sitting.
"""
