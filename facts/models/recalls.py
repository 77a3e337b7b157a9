from typing import Literal
from uuid import UUID

from django.db import connection, models

from accounts.models import Agent, Person, TenantOwned, age_index


class Recall(TenantOwned):
    """What an agent was given, as ids and versions. The query is never kept.

    It is one row with no constraint to check, because it is written on every turn without the
    chain's lock. Each item is {"fact", "version", "scope", "why", "score", "meaning", "words"}.
    """

    person = models.ForeignKey(
        Person, models.DO_NOTHING, null=True, db_constraint=False, db_index=False
    )
    agent = models.ForeignKey(Agent, models.DO_NOTHING, db_constraint=False, db_index=False)
    conversation_id = models.UUIDField(null=True)
    run_id = models.UUIDField(null=True)
    items = models.JSONField(default=list)
    why_empty = models.CharField(max_length=20, blank=True)
    used = models.JSONField(null=True, help_text="The facts reported as used; null if no report.")

    class Meta:
        default_related_name = "recalls"
        indexes = [
            models.Index(fields=["person", "agent", "created_at"]),
            age_index("recall_age"),
        ]

    @staticmethod
    def gave(key: Literal["fact", "scope"], pk: UUID) -> models.Q:
        # PostgreSQL would turn each row into text first, which takes many times as long.
        if connection.features.supports_json_field_contains:
            return models.Q(items__contains=[{key: str(pk)}])
        return models.Q(items__icontains=str(pk))

    @property
    def fact_ids(self) -> list[UUID]:
        return [UUID(item["fact"]) for item in self.items]
