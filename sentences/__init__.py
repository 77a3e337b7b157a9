"""What can be told from a sentence alone. Nothing here imports Django."""
