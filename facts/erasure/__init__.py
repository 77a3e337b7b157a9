"""Erasure: removing every copy of something, nothing else, and keeping it from coming back.

Erasing a fact has three stages.

1. By record, under the tenant's lock. `sweeps` lists the rows that the records tie to the fact,
   and `deleting` removes them and writes the receipt.
2. By meaning, once the lock is released. `search` has a model read the other `texts` of the people
   concerned, and cuts the passages that state the fact. A search too long for one request goes on
   in the background, and what it has yet to read is hidden.
3. No return. `removals` and `tombstones` keep keyed hashes, by which the gate knows the fact again.

A conversation, a person or a tenant is erased by record alone. `wholes` erases a large person or
scope in steps. Start at `erase`, which has a function for each thing that can be erased.
"""
