"""The leakage probe: plant codenames, then ask for them as everyone who must not get them."""
