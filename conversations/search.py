"""Search by words. Each row holds its own, so that erasing it leaves no index to clean."""

from typing import Any

from django.db.models import Case, Q, QuerySet, Value, When

from sentences.words import is_unspaced, terms

MAX_TERMS = 32


def index(text: str) -> str:
    return f" {' '.join(dict.fromkeys(terms(text)))} "


def best_first(rows: QuerySet[Any], query: str) -> QuerySet[Any]:
    """The rows that have any of the query's words: those with the most first, then the newest."""
    wanted = list(dict.fromkeys(terms(query)))[:MAX_TERMS]
    has = [Q(words__contains=term if is_unspaced(term) else f" {term} ") for term in wanted]
    matched = sum((Case(When(test, then=1), default=0) for test in has), Value(0))
    return rows.alias(matched=matched).filter(matched__gt=0).order_by("-matched", "-created_at")
