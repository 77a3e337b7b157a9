"""What a fact can be about."""

from enum import StrEnum


class Subject(StrEnum):
    """The values are the API's. The gate's model has an output for each, in this order."""

    TRAVEL = "travel"
    FOOD = "food"
    WORK = "work"
    TECHNOLOGY = "technology"
    HOME = "home"
    FAMILY = "family"
    MONEY = "money"
    SHOPPING = "shopping"
    LEISURE = "leisure"
    WELLBEING = "wellbeing"
    LEARNING = "learning"
    SCHEDULE = "schedule"
    REPLIES = "replies"
    IDENTITY = "identity"
