"""Every read of oversight."""
