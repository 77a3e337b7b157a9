"""Bringing in memory from a file.

`files` finds the rows, `entries` says what one may hold, `actions` moves an import from preview
to report, `writing` takes one row through the gate, and `access` reads how it went.
"""
