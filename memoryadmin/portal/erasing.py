"""What cannot be undone. Each erasure shows its preview, and ends in a receipt."""

from collections import Counter
from uuid import UUID

from django.db import connection
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.access.members import one
from accounts.actor import Actor
from accounts.errors import Invalid
from audit.vocabulary import Via
from conversations.overview import overview
from facts.access import own
from facts.access.consents import consents as own_consents
from facts.actions import bulk, consents
from facts.categories import in_words
from facts.erasure import erase, erasures
from facts.models import Erasure
from memoryadmin.pages import editing
from memoryadmin.pages.doors import door
from memoryadmin.portal import copies, forms
from memoryadmin.portal.changes import selected
from memoryadmin.portal.rendering import show

STORES = {
    "facts": gettext_lazy("Facts"),
    "versions": gettext_lazy("Versions, earlier ones included"),
    "quotes": gettext_lazy("Quotations of your words"),
    "vectors": gettext_lazy("Search index entries"),
    "proposals": gettext_lazy("Suggestions"),
    "conversations": gettext_lazy("Conversations"),
    "turns": gettext_lazy("Messages in conversations"),
    "summaries": gettext_lazy("Conversation summaries"),
    "task_states": gettext_lazy("Notes on unfinished tasks"),
    "trace_steps": gettext_lazy("Entries in assistants’ work logs"),
    "recalls": gettext_lazy("Records of what assistants were given"),
    "notes": gettext_lazy("Notes typed by reviewers or staff"),
    "import_rows": gettext_lazy("Rows of an unfinished import"),
    "exports": gettext_lazy("Export files on the server"),
}
OTHER_STORES = gettext_lazy("Other copies")
MOST_SHOWN = 200
MOST_TICKED = 500  # Django refuses a form of over a thousand fields.


@door(Via.PORTAL, "GET", "POST")
def facts(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    if not (request.POST or request.GET):  # By Back, which forgets what was selected.
        return redirect("portal:home")
    chosen = selected(request, actor)
    if "confirmed" in request.POST:
        seen = editing.selection(request)
        return _to_receipt(erase.erase_facts(actor, seen, spared=_spared(request)))
    return _preview_facts(request, actor, "erase_facts", chosen)


@door(Via.PORTAL, "GET", "POST")
def consent(request: HttpRequest, actor: Actor, consent_id: UUID) -> HttpResponseBase:
    """Withdraw consent for the whole category that this one belongs to."""
    category = one(own_consents(actor), pk=consent_id).category
    if "confirmed" in request.POST:
        shown = [ticket.partition(":")[0] for ticket in request.POST.getlist("fact")]
        return _to_receipt(consents.withdraw(actor, category, shown=shown, spared=_spared(request)))
    resting = consents.facts_resting_on(actor, category)
    return _preview_facts(
        request, actor, "withdraw_consent", resting, category=in_words([category])
    )


@door(Via.PORTAL, "GET", "POST")
def conversation(
    request: HttpRequest, actor: Actor, conversation_id: UUID, private: bool = False
) -> HttpResponseBase:
    found = one(overview(actor), pk=conversation_id)
    if request.method == "POST":
        action = bulk.make_private if private else erase.erase_conversation
        return _to_receipt(action(actor, found.pk))
    return _show(
        request,
        actor,
        "erase_conversation",
        erase.erase_conversation(actor, found.pk, preview=True),
        conversation=found,
        private=private,
        learned=own.kept(actor).filter(conversation_key=found.pk),
    )


@door(Via.PORTAL, "GET", "POST")
def everything(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    form = forms.WhoseMemoryForm(actor, request.GET)
    if not form.is_valid():
        raise Invalid("agent", _("Choose one of your assistants."))
    person, agent = actor.require_person(), form.cleaned_data["agent"]
    if "confirmed" in request.POST:
        return _to_receipt(erase.erase_memory(actor, person, agent))
    preview = erase.erase_memory(actor, person, agent, preview=True)
    return _show(request, actor, "erase_everything", preview, agent=agent)


@door(Via.PORTAL)
def receipt(request: HttpRequest, actor: Actor, erasure_id: UUID) -> HttpResponseBase:
    erasure = one(erasures.receipts(actor), pk=erasure_id)
    return _show(request, actor, "receipt", erasure, files_are_ours=connection.vendor == "sqlite")


def _preview_facts(
    request: HttpRequest, actor: Actor, template: str, chosen: list[UUID], **context: object
) -> HttpResponseBase:
    preview = erase.preview_facts(actor, chosen)
    found = list(copies.listed(actor, preview))
    certain = [copy for copy in found if not copy.key]
    return _show(
        request,
        actor,
        template,
        preview.erasure,
        facts=own.kept(actor).filter(pk__in=chosen),
        certain=certain[:MOST_SHOWN],
        more=len(certain[MOST_SHOWN:]),
        doubtful=copies.doubtful(found)[:MOST_TICKED],
        following=copies.following(preview)[:MOST_SHOWN],
        **context,
    )


def _spared(request: HttpRequest) -> set[str]:
    ticked = " ".join(request.POST.getlist("erase")).split()
    return set(request.POST.get("doubtful", "").split()) - set(ticked)


def _show(
    request: HttpRequest, actor: Actor, template: str, erasure: Erasure, **context: object
) -> HttpResponseBase:
    context |= {"erasure": erasure, "counts": _counts(erasure), "is_held": erasure.is_held}
    return show(request, actor, template, **context)


def _to_receipt(erasure: Erasure) -> HttpResponseBase:
    return redirect("portal:receipt", erasure.pk)


def _counts(erasure: Erasure) -> list[tuple[object, int]]:
    totals = Counter(erasure.counts)
    rows: list[tuple[object, int]] = [
        (label, totals.pop(store, 0)) for store, label in STORES.items()
    ]
    return [row for row in (*rows, (OTHER_STORES, totals.total())) if row[1]]
