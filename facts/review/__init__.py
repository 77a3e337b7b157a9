"""Proposals: queueing them, who may decide them, and deciding them."""
