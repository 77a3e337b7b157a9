"""Session memory and run traces. Nothing here ever becomes a fact by itself."""
