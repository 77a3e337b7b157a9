"""Changes to facts. `remember` writes one, and `lifetime` retires it or brings it back."""
