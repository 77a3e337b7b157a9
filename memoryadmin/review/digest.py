"""A daily email of how much waits, and where. It holds no fact, quote or author."""

import logging
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.core.mail import send_mail
from django.db.models import Count, Min
from django.template.loader import render_to_string
from django.urls import reverse

from accounts.actor import Actor
from accounts.models import Person, Scope, Tenant
from audit import recovery
from audit.models import Chain
from audit.vocabulary import Via
from facts.review import digests, queue, reviewers
from jobs.running import job, renew_lease
from memoryadmin.addresses import public_url
from memoryadmin.mail import mail_is_delivered

logger = logging.getLogger(__name__)


@job(threads=4, per_tenant=1, lease=timedelta(minutes=5))
def send_due(tenant_id: UUID) -> None:
    for its_chain in Chain.objects.filter(pk=tenant_id):
        recovery.catch_up(its_chain)
    for tenant in Tenant.objects.filter(pk=tenant_id):
        system = Actor.system(tenant)
        unreviewable = reviewers.unreviewable_scopes(system)
        stuck = [scope for scope in unreviewable if scope.stranded]  # type: ignore[attr-defined]
        for person in filter(can_be_mailed, reviewers.staff(system)):
            actor = Actor(tenant, Via.REVIEW, person)
            try:
                digests.send_if_due(actor, partial(_send, actor, stuck if person.is_admin else []))
            except OSError as error:  # One bad address must not keep the others from theirs.
                logger.warning("A review digest was not sent: %s", type(error).__name__)
            renew_lease()


def can_be_mailed(person: Person) -> bool:
    return mail_is_delivered() and bool(_address(person))


def _address(person: Person) -> str:
    return (person.login and person.login.email) or person.email


def _send(actor: Actor, stuck: list[Scope]) -> bool:
    by_scope = queue.waiting(actor).order_by("scope__name").values("scope__name")
    scopes = list(by_scope.annotate(count=Count("pk"), lapses_at=Min("lapses_at")))
    if not (scopes or stuck):
        return False
    person = actor.require_person()
    sign_on_url = public_url(reverse("sso", args=[actor.tenant.slug]))
    context = {
        "sign_on_url": sign_on_url if _address(person) == person.email else "",
        "tenant": actor.tenant.name,
        "scopes": scopes,
        "total": sum(scope["count"] for scope in scopes),
        "stuck": stuck,
        "queue_url": public_url(reverse("review:home"), tenant=actor.tenant),
        "console_url": public_url(reverse("console:home"), tenant=actor.tenant),
    }
    subject = " ".join(render_to_string("review/mail/subject.txt", context).split())
    body = render_to_string("review/mail/digest.txt", context).strip() + "\n"
    return bool(send_mail(subject, body, None, [_address(person)]))
