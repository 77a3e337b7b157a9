"""Running a team's cases with memory on and off, to see what it gains and what it costs."""
