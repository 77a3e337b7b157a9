"""A fact as a spreadsheet or another product gives it. A download's facts build on this."""

from dataclasses import replace
from typing import Any, ClassVar

from django import forms
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.access import scopes
from accounts.actor import Actor
from accounts.models import PERSONAL, Agent, Person, Scope, Tenant
from accounts.modes import allowance
from audit.vocabulary import Action
from database.prepared import prepared
from facts import gate
from facts.actions import remember
from facts.drafts import Columns, Draft, Past, Source
from facts.gate import conflicts, safety
from facts.models import Content, Fact, FactType, Origin
from facts.reasons import Reason
from imports import judging, saved_readings
from imports.fields import Choice, Fields, Flag, Lines, Moment, PastMoment, Text
from imports.kinds.entry import DownloadedForm, Entry
from imports.outcomes import ALREADY_HERE, CHANGED_SINCE, IMPORTED_BEFORE, RowOutcome
from oversight.models.imports import Import, RowResult
from sentences.normalise import clean

MAX_JUDGED = 4000


class WordingForm(forms.Form):
    text = Text(max_length=MAX_JUDGED)
    type = Choice(choices=FactType.choices, required=False)
    topic = Text(max_length=100, required=False)
    origin = Choice(choices=Origin.choices, required=False)
    quote = Text(max_length=1000, required=False)
    said_at = PastMoment(required=False)
    expires_at = Moment(required=False)
    always = Flag(required=False)
    standing_order = Flag(required=False)
    steps = Lines()
    pitfalls = Lines()
    pinned = Flag(required=False)
    all_agents = Flag(required=False)
    vouched = Flag(required=False)
    expiry_is_persons = Flag(required=False)
    confirmed_at = PastMoment(required=False)
    retired_at = PastMoment(required=False)

    def clean(self) -> None:
        row = self.cleaned_data
        if "text" in row and not clean(row["text"]):
            self.add_error("text", "Invisible.")
        if "steps" in row:
            has_steps = any(row["steps"])
            is_procedure = row.get("type") == FactType.PROCEDURE or row.get("pitfalls")
            may_have_steps = row.get("type") in ("", FactType.PROCEDURE)
            if (is_procedure and not has_steps) or (has_steps and not may_have_steps):
                self.add_error("steps", "Procedures have steps, and facts have none.")


class FactForm(WordingForm):
    user = Text(max_length=255, required=False)
    agent = Text(max_length=100)
    scope = Text(max_length=100, required=False)

    field_order = ("text", "user", "agent", "scope")

    def clean(self) -> None:
        super().clean()
        row = self.cleaned_data
        if row.get("scope") in ("", PERSONAL) and row.get("user") == "":
            self.add_error("user", "Personal memory is someone's.")


class FactEntry(Entry):
    form: ClassVar[type[forms.Form]] = FactForm
    is_learning = True

    @property
    def is_over(self) -> bool:
        return not self.is_live

    @property
    def is_live(self) -> bool:
        expires_at = self.row["expires_at"]
        return not self.row["retired_at"] and (not expires_at or expires_at > timezone.now())

    @property
    def draft(self) -> Draft:
        return self.draft_of(self.row)

    def draft_of(self, wording: Fields) -> Draft:
        kind = FactType.PROCEDURE if any(wording["steps"]) else wording["type"]
        origin = Origin(wording["origin"] or Origin.STATED)
        if origin == Origin.VERIFIED and not self.row.get("is_sealed"):
            origin = Origin.STATED  # The tool is not at hand, and the file's word is not enough.
        return Draft(
            wording["text"],
            origin=origin,
            source=Source(**{name: wording[name] for name in Content.SOURCE if name in wording}),
            type=FactType(kind) if kind else None,
            scope=self.scope,
            topic=wording["topic"] or None,
            always=wording["always"],
            standing_order=wording["standing_order"],
            expires_at=wording["expires_at"],
            steps=tuple(wording["steps"]),
            pitfalls=tuple(wording["pitfalls"]),
            said_at=wording["said_at"],
            is_from_download=issubclass(self.form, DownloadedForm),
        )

    def read(self, actor: Actor) -> None:
        draft = self.draft
        saved = saved_readings.restore(draft, self.fields.get(saved_readings.FIELD))
        self.reading = saved or gate.read(actor, draft)

    def ask_ahead(self, actor: Actor) -> None:
        if self.scope == PERSONAL:
            found = _personal_scope(actor.tenant, self.user, self.agent)
        else:
            found = list(actor.tenant.scopes.filter(name=self.scope, person=None))
        for scope in found if self.is_live else ():
            conflicts.ask_ahead(self.reading, scope)

    def findings_to_save(self) -> Fields:
        is_as_written = self.reading.draft == self.draft  # Otherwise the gate must clean it again.
        return {saved_readings.FIELD: saved_readings.save(self.reading)} if is_as_written else {}

    def forecast(self, actor: Actor) -> RowOutcome:
        draft = self.reading.draft
        if draft.origin == Origin.INFERRED:
            return RowOutcome.because(RowResult.REFUSED, "inferred", "origin")
        is_instruction = bool(draft.steps or draft.standing_order)
        weighed = safety.weigh(
            self.reading,
            actor.tenant.policy,
            is_instruction=is_instruction,
            is_personal=self.scope == PERSONAL,
        )
        if weighed.refusals:
            return RowOutcome(RowResult.REFUSED, weighed.refusals)
        kinds = {"procedure": draft.steps, "standing_order": draft.standing_order}
        waits = [Reason(code) for code, applies in kinds.items() if applies]
        return RowOutcome(
            RowResult.WAITING, (*weighed.lacking_consent(None), *waits, *weighed.doubts)
        )

    def write(self, author: Actor, batch: Import) -> RowOutcome:
        keeping = keeping_of(self.row) if self.scope == PERSONAL else {}
        if known := self.once_said(author):
            return known
        # A row that another row or fact made needless must not take its place once that is gone.
        draft, tenant = self.reading.draft, author.tenant
        mark = tenant.keyed_hash("needless row", self.user, self.agent, self.scope, draft.text)
        if allowance(author).learns and tenant.tombstones.filter(digest=mark).exists():
            return IMPORTED_BEFORE
        outcome = self.propose(author, past=Past(keeping) if keeping else None)
        if outcome.result == RowResult.UNCHANGED:
            tenant.tombstones.create(digest=mark)
        return outcome

    def propose(self, author: Actor, **changes: Any) -> RowOutcome:
        """Through the gate, as its agent's write for its person."""
        return RowOutcome.of(remember.carry_out(author, self.decide(author, **changes)))

    def decide(self, author: Actor, **changes: Any) -> gate.Verdict:
        draft = replace(self.reading.draft, **changes)
        return judging.decide(
            author, without_erased_source(author, replace(self.reading, draft=draft))
        )

    def once_said(self, author: Actor, *, besides: Any = ()) -> RowOutcome | None:
        """If a fact has, or once had, these words. A second run must not undo what came since."""
        if not allowance(author).learns:
            return None  # While memory is paused, an outcome reveals nothing of it.
        draft = self.reading.draft
        if draft.scope == PERSONAL:
            if not _versions_saying(author.person, author.agent, draft.text):
                return None
            here = Q(scope__person=author.person, scope__agent=author.agent)
        else:
            here = Q(scope__in=scopes.shared(author).filter(name=draft.scope))
        neighbours = author.tenant.facts.filter(here).exclude(pk__in=besides)
        said = Fact.history.filter(id__in=neighbours.values("pk"), text=draft.text)
        same = [
            version.id
            for version in said
            if (version.steps, version.pitfalls) == (list(draft.steps), list(draft.pitfalls))
            and version.topic == (draft.topic or version.topic)
        ]
        known = neighbours.filter(pk__in=same).order_by("-created_at").first()
        if known is None:
            return None
        if not known.is_live or known.text != draft.text:
            return CHANGED_SINCE
        return replace(ALREADY_HERE, target=known.pk)


@prepared
def _personal_scope(tenant: Tenant, user: str, agent: str) -> QuerySet[Scope]:
    theirs = Scope.across_tenants.filter(person__tenant=tenant, person__external_id=user)
    return theirs.filter(agent__name=agent)


@prepared
def _versions_saying(person: Person | None, agent: Agent | None, text: str) -> QuerySet[Any, Any]:
    theirs = Fact.across_tenants.filter(scope__person=person, scope__agent=agent)
    return Fact.history.filter(id__in=theirs.values("pk"), text=text).values_list("id")[:1]


def without_erased_source(author: Actor, reading: gate.Reading) -> gate.Reading:
    """What came from a conversation that was erased here arrives without its name or words."""
    source = reading.draft.source
    if not source.conversation:
        return reading
    erasures = author.tenant.chain.events.filter(action=Action.CONVERSATION_ERASED)
    if erasures.filter(target=author.private_id(source.conversation)):
        source = replace(source, conversation="", run="", quote="")
    return replace(reading, draft=replace(reading.draft, source=source))


def keeping_of(wording: Fields) -> Columns:
    """How its person chose to keep it, as far as the row says."""
    return {name: wording[name] for name in (*Fact.FLAGS, "confirmed_at") if wording[name]}
