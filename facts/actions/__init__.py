"""Every write to facts, with a file for each verb."""
