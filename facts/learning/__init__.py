"""Finding facts in a person's own turns, and proposing them. The gate still decides."""
