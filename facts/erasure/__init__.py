"""Erasure: finding every copy, removing it, and keeping it from coming back."""
