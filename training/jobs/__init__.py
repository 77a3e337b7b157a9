"""One module for each adapter: what it is shown, and what counts as a mistake."""
