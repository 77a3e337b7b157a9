"""What follows when a person or an agent loses a scope."""

from django.db.models import Q
from django.dispatch import receiver

from accounts.models import Agent, Person, Scope
from accounts.signals import access_withdrawn
from conversations.actions import forget, freshness
from facts import sweeps
from facts.models import FactIndex, Recall


@receiver(access_withdrawn)
def drop_what_was_derived(scope: Scope, holder: Person | Agent, **signal: object) -> None:
    theirs = Q(person=holder) if isinstance(holder, Person) else Q(agent=holder)
    given = scope.tenant.recalls.filter(theirs, Recall.gave(scope.pk))
    fed = sweeps.was_given(given)
    freshness.require_rereading(holder.conversations.filter(sweeps.may_have_read(given), ~fed))
    forget.drop_summaries(holder.conversations.filter(fed))
    if isinstance(holder, Person):
        FactIndex.objects.filter(fact__scope=scope, fact__author=holder).update(author_left=True)
