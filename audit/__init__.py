"""The event chain and the journal. Both hold server-made ids and codes, never text."""
