"""What compliance staff and operators keep, one file per subject."""
