"""How staff, operators and people prove who they are."""
