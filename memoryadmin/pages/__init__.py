"""What the pages of every door share."""
