"""Background work on stored facts: expiry, retention, rescans and reindexing."""
