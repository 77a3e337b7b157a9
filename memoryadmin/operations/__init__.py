"""Running a server: its processes, limits, logs, metrics and secret."""
