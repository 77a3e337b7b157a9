"""What follows when a person or an agent loses a scope."""

from django.dispatch import receiver

from accounts.models import Agent, Person, Scope
from accounts.signals import access_withdrawn
from conversations.actions import forget, freshness
from facts.erasure.exposure import Exposure, recalls_open_to
from facts.models import FactIndex, Recall


@receiver(access_withdrawn)
def drop_what_was_derived(scope: Scope, holder: Person | Agent, **signal: object) -> None:
    is_person = isinstance(holder, Person)
    recalls = holder.recalls if is_person else recalls_open_to(scope).filter(agent=holder.pk)
    given = recalls.filter(Recall.gave("scope", scope.pk), created_at__gte=scope.created_at)
    exposure, conversations = Exposure(scope.tenant, given), scope.tenant.conversations
    freshness.require_rereading(conversations.filter(pk__in=exposure.readers))
    forget.drop_summaries(conversations.filter(pk__in=exposure.fed))
    if isinstance(holder, Person):
        FactIndex.objects.filter(fact__scope=scope, fact__author=holder).update(author_left=True)
