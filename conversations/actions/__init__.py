"""Every write to conversations and traces."""
