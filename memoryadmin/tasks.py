"""Periodic work that needs the site's pages. `every` is in seconds."""

from celery import shared_task

from accounts.actions import oauth
from facts.models import Proposal
from memoryadmin.pages import once
from memoryadmin.review import digest


@shared_task(every=900)
def send_digests() -> None:
    waiting = Proposal.across_tenants.filter(Proposal.waiting(), scope__person=None)
    digest.send_due.start(waiting.values_list("tenant").distinct())


@shared_task(every=300)
def forget_old_submissions() -> None:
    once.forget_old()


@shared_task(every=900)
def clean_up_oauth() -> None:
    oauth.clean_up()
