"""Periodic work, one file per subject. Importing a file here registers its tasks."""
