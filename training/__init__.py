"""Examples, and the command that trains the shipped adapters from them."""
