"""The first page: what needs attention, how memory is used, and the first steps."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.actor import Actor
from audit.vocabulary import Via
from facts.access import activity
from facts.access.activity import Activity
from facts.review import reviewers
from memoryadmin.addresses import public_url
from memoryadmin.console.rendering import show
from memoryadmin.pages.doors import door

PERIODS = (7, 30, 90)
DEFAULT_PERIOD = 30
TOP_REFUSALS = 8
SCOPES_NAMED = 5

OUTCOMES = {
    "stored": _("Stored"),
    "updated": _("Updated"),
    "held": _("Held"),
    "refused": _("Refused"),
}
RECALLS = {
    "used": _("Used"),
    "unreported": _("No report"),
    "unused": _("Not used"),
    "empty": _("Empty"),
}
AGES = (_("Under a day"), _("1 to 3 days"), _("3 to 7 days"), _("Over a week"))


@dataclass(frozen=True)
class Charts:
    """A period's activity, labelled for the page."""

    activity: Activity

    @property
    def outcomes(self) -> dict[str, list[int]]:
        return {str(OUTCOMES[name]): days for name, days in self.activity.outcomes.items()}

    @property
    def recalls(self) -> dict[str, list[int]]:
        return {str(RECALLS[name]): days for name, days in self.activity.recalls.items()}

    @property
    def refusals(self) -> list[tuple[str, int]]:
        rows = [(code.replace("_", " ").capitalize(), n) for code, n in self.activity.refusals]
        others = sum(count for _label, count in rows[TOP_REFUSALS:])
        return rows[:TOP_REFUSALS] + ([(str(_("Other reasons")), others)] if others else [])

    @property
    def ages(self) -> list[tuple[str, int]]:
        return list(zip(map(str, AGES), self.activity.queue.by_age, strict=True))

    @property
    def recall_count(self) -> int:
        return sum(map(sum, self.activity.recalls.values()))

    @property
    def stored_count(self) -> int:
        return sum(self.activity.outcomes["stored"])

    @property
    def used_share(self) -> str:
        used, unused = (sum(self.activity.recalls[name]) for name in ("used", "unused"))
        return f"{used / (used + unused):.0%}" if used + unused else ""


@door(Via.CONSOLE)
def home(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    asked = {str(days): days for days in PERIODS}.get(request.GET.get("days", ""))
    steps = activity.first_steps(actor)
    if not (steps.has_recall or asked):
        return _checklist(request, steps)
    period, unreviewable = asked or DEFAULT_PERIOD, reviewers.unreviewable_scopes(actor)
    return show(
        request,
        "overview",
        charts=Charts(activity.activity(actor, period)),
        period=period,
        periods=PERIODS,
        unreviewable=unreviewable[:SCOPES_NAMED],
        more_unreviewable=len(unreviewable[SCOPES_NAMED:]),
    )


@door(Via.CONSOLE)
def start(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return _checklist(request, activity.first_steps(actor))


def _checklist(request: HttpRequest, steps: activity.FirstSteps) -> HttpResponseBase:
    done = [bool(steps.agent), steps.has_key, steps.has_token, steps.has_fact, steps.has_recall]
    agent = steps.agent.name if steps.agent else "assistant"
    fact = (
        '{"text": "Prefers replies in Spanish.", "origin": "stated",\n'
        '       "source": {"run": "first-steps"}}'
    )
    token = _curl(request, "api:tokens", "APP_KEY", f'{{"user": "trial", "agent": "{agent}"}}')
    query = '{"query": "Which language should replies be in?"}'
    return show(
        request,
        "start",
        steps=steps,
        done=sum(done),
        current=done.index(False) + 1 if False in done else None,
        token_code=f"TOKEN=$({token} | jq -r .token)",
        store_code=_curl(request, "api:facts", "TOKEN", fact),
        recall_code=_curl(request, "api:recall", "TOKEN", query),
    )


def _curl(request: HttpRequest, route: str, secret: str, body: str) -> str:
    return (
        f"curl -sS {public_url(reverse(route), request)} \\\n"
        f'  -H "Authorization: Bearer ${secret}" -H "Content-Type: application/json" \\\n'
        f"  -d '{body}'"
    )
