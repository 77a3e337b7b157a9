"""Every form of every door is sent with no session, twice, and from a page that has gone stale."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import get_resolver, reverse
from django.utils import timezone

from accounts.actions import agents, credentials, people, scopes
from accounts.models import Role
from audit.vocabulary import Via
from facts.actions import lifetime
from facts.tasks import rescan_facts
from tests.mcp_door.apps import App
from tests.pages.forms import buttons
from tests.portal.household import words
from tests.routes import compliance, console, portal, privacy, review, signin
from tests.routes.scene import Scene
from tests.routes.test_table import ROUTES
from tests.world import ok

CALLERS = {"portal": "owner", "review": "reviewer", "console": "admin", "compliance": "compliance"}
WHY = {"reason": "Matter 12"}
SOON = {"expires_at": timezone.localdate() + timedelta(days=9)}
STEPS = {"text": "Planning a trip", "steps": "Ask for the dates"}
FRENCH, RST = "Prefers replies in French.", "The team writes its docs in reStructuredText."
TEA = {"text": "Likes tea."}


@dataclass(frozen=True)
class Form:
    """`view` is where it posts, and `page` where it is shown, if that is elsewhere."""

    view: str
    args: Callable = lambda scene: []
    typed: dict | Callable = field(default_factory=dict)
    page: str = ""
    query: Callable = lambda scene: {}
    label: str = ""
    first: tuple = ()  # The view and typing of each form that leads to it.
    meanwhile: Callable | None = None  # What makes it stale, besides its use in another tab.
    repeats: bool = False  # Another tab may do it again, as when it makes a key or a proposal.
    reads: bool = False  # It changes nothing, though each reading may go on the record.

    def open(self, scene, client, path):
        page = client.get(path, follow=True)
        for view, typed in self.first:
            page = find(page, view).press(client, **typed)
        return find(page, self.view, self.label)

    def send(self, button, scene, client):
        typed = self.typed(scene) if callable(self.typed) else self.typed
        return button.press(client, **typed)


def find(page, view, label=""):
    found = [each for each in buttons(page) if each.view == view and each.label.startswith(label)]
    assert found, [(each.view, each.label) for each in buttons(page)]
    return found[0]


def after(*steps, args=lambda scene: []):
    """Arguments for a page that needs something done first."""

    def prepare(scene):
        for step in steps:
            step(scene)
        return args(scene)

    return prepare


def reword(scene, text=FRENCH):
    assert scene.ana.remember(text, replaces=scene.fact)["outcome"] == "updated"


def repin(scene):
    lifetime.adjust(scene.actor(), scene.fact, pinned=True)


def repin_shared(scene):
    lifetime.adjust(scene.actor("rita", Via.REVIEW), scene.shared_fact, pinned=True)


def stop(scene):
    lifetime.stop_using(scene.actor(), scene.fact)


def stop_shared(scene):
    lifetime.stop_using(scene.actor("rita", Via.REVIEW), scene.shared_fact)


def reword_shared(scene):
    ok(scene.decide(scene.ana.propose(RST, replaces=scene.shared_fact), "rita"))


def let_near_expiry(scene):
    now = timezone.now()
    scene.tenant.facts.update(expires_at=now + timedelta(2), confirmed_at=now - timedelta(99))


def outdate_proposals(scene):
    scene.tenant.proposals.update(version=7)


def stop_agent(scene):
    agents.stop_agent(scene.operator, scene.tenant.agents.get())


def promote_ana(scene):
    scopes.set_role(scene.operator, scene.team, scene.person("ana"), Role.REVIEWER)


def deactivate_ben(scene):
    people.deactivate(scene.operator, scene.person("ben"))


def retire_by_policy(scene):
    assert scene.fact
    ok(scene.app.put("/policy", {"blocked_terms": ["Spanish"]}))
    rescan_facts()
    ok(scene.app.put("/policy", {"blocked_terms": []}))


def failing_webhook(scene):
    signin.webhook(scene)
    scene.tenant.webhooks.update(failures=3, failure="timeout")


def compliance_key(scene):
    officer = scene.actor("compliance", Via.COMPLIANCE)
    return [credentials.issue_compliance_key(officer, name="Case system").credential.pk]


def upload(scene):
    file = SimpleUploadedFile("facts.csv", b"user,agent,text\nana,helper,Likes tea.")
    return {"file": file}


def this_fact(scene):
    return {"fact": scene.fact}


def today(scene):
    return {"agent": scene.tenant.agents.get().pk, "day": timezone.localdate()}


with_fact = after(portal.fact)
asked = compliance.request
READ_FACTS = (("compliance:request-facts", WHY),)

# ruff: noqa: E501
# fmt: off
FORMS = [
    Form("portal:add", typed=TEA, repeats=True),
    Form("portal:add-procedure", typed=STEPS, repeats=True),
    Form("portal:import", typed=TEA, reads=True),
    Form("portal:import-keep", page="import", first=(("portal:import", TEA),), repeats=True),
    Form("portal:correct", portal.fact, {"text": "Prefers replies in Italian."}, meanwhile=stop),
    Form("portal:expiry", portal.fact, SOON, meanwhile=reword),
    Form("portal:adjust", with_fact, page="home", meanwhile=reword),
    Form("portal:pin", with_fact, page="home", meanwhile=reword),
    Form("portal:stop", with_fact, page="home", meanwhile=reword),
    Form("portal:bring-back", after(stop), page="stopped"),
    Form("portal:restore", after(reword, args=portal.fact), page="fact", meanwhile=repin),
    Form("portal:confirm", after(portal.fact, let_near_expiry), page="waiting", meanwhile=reword),
    Form("portal:decide", after(portal.proposal), page="waiting", meanwhile=outdate_proposals),
    Form("portal:reword", portal.proposal, {"text": "Always be brief."}, meanwhile=outdate_proposals),
    Form("portal:erase-facts", query=this_fact, meanwhile=reword),
    Form("portal:erase-conversation", portal.conversation),
    Form("portal:make-private", portal.conversation),
    Form("portal:erase-everything", with_fact, repeats=True),
    Form("portal:pause", repeats=True),
    Form("portal:resume", after(portal.pause), page="home"),
    Form("portal:connections", typed={"name": "Laptop"}),
    Form("portal:withdraw-consent", privacy.consent),
    Form("portal:authorize", query=lambda scene: App().request()),
    Form("portal:disconnect", portal.connection),

    Form("review:approve", after(review.proposal), page="home", meanwhile=outdate_proposals),
    Form("review:reject", after(review.proposal), page="clear", meanwhile=outdate_proposals),
    Form("review:edit", review.proposal, {"text": "The team meets on Fridays."}, meanwhile=outdate_proposals),
    Form("review:add-fact", review.scope, {"text": RST}, repeats=True),
    Form("review:add-procedure", review.scope, STEPS, repeats=True),
    Form("review:import", review.scope, {"text": RST}, reads=True),
    Form("review:import-keep", review.scope, page="import", first=(("review:import", {"text": RST}),), repeats=True),
    Form("review:correct", review.fact, {"text": RST}, meanwhile=repin_shared, repeats=True),
    Form("review:keep", review.fact, SOON, meanwhile=reword_shared),
    Form("review:confirm", after(review.fact, let_near_expiry), page="recheck", meanwhile=reword_shared),
    Form("review:retire", review.fact, page="fact", meanwhile=reword_shared),
    Form("review:bring-back", after(stop_shared, args=review.fact), page="fact", repeats=True),
    Form("review:restore", after(reword_shared, args=review.fact), page="fact", meanwhile=repin_shared, repeats=True),
    Form("review:erase", review.fact, meanwhile=reword_shared),
    Form("review:digest", page="home", repeats=True),

    Form("console:agent-new", typed={"name": "planner"}),
    Form("console:agent", console.agent, {"tools": "crm: plan"}),
    Form("console:agent-stop", console.agent, page="agent"),
    Form("console:agent-restart", after(stop_agent, args=console.agent), page="agent"),
    Form("console:agent-rollback", after(portal.fact, args=console.agent), query=lambda scene: {"since": "2020-01-01T00:00"}, label="Roll back", repeats=True),
    Form("console:key-new", typed={"name": "Backend"}, repeats=True),
    Form("console:key-rotate", console.key, {"old_key": "revoke"}),
    Form("console:key-revoke", console.key),
    Form("console:scope-new", typed={"name": "repo"}),
    Form("console:scope-rules", console.scope, {"allows_self_approval": "on"}, page="scope"),
    Form("console:scope-add-person", after(lambda scene: scene.person("cy"), args=console.scope), {"person-person": "cy"}, page="scope"),
    Form("console:scope-add-agent", after(lambda scene: scene.agent("planner"), args=console.scope), lambda scene: {"agent-agent": scene.tenant.agents.get(name="planner").pk}, page="scope"),
    Form("console:scope-role", console.scope, {"role": "reader"}, page="scope", meanwhile=promote_ana),
    Form("console:scope-erase", console.scope, {"typed": "team"}),
    Form("console:invite", typed={"name": "Ivy"}, repeats=True),
    Form("console:person", console.invited, {"compliance": "on"}),
    Form("console:person-invite", console.invited, page="person", repeats=True),
    Form("console:person-withdraw", console.invited, page="person"),
    Form("console:person-deactivate", console.person),
    Form("console:person-reactivate", after(deactivate_ben, args=console.person), page="person"),
    Form("console:person-erase", console.person, {"typed": "ben"}),
    Form("console:policy", typed={"personal_cap": 7}, meanwhile=lambda scene: scene.app.put("/policy", {"personal_cap": 9})),
    Form("console:policy-undo", page="policy", first=(("console:policy", {"personal_cap": 7}),), repeats=True, meanwhile=lambda scene: scene.app.put("/policy", {"personal_cap": 9})),
    Form("console:policy-bring-back", after(retire_by_policy), page="policy"),
    Form("console:playground", reads=True),
    Form("console:playground-recall", reads=True),
    Form("console:import-new", typed=upload, repeats=True),
    Form("console:import-start", console.batch, page="import"),
    Form("console:import-cancel", console.batch, page="import", repeats=True),
    Form("console:webhook-new", typed={"url": "https://hooks.example/memory"}, repeats=True),
    Form("console:webhook-retry", after(failing_webhook), page="webhooks", repeats=True),
    Form("console:webhook-remove", signin.webhook),
    Form("console:sign-on", after(signin.with_provider), {"audience": "agents"}, repeats=True),
    Form("console:sign-on-remove", signin.with_provider),
    Form("console:branding", typed={"accent": "#1d4ed8"}, repeats=True),
    Form("console:settings", typed={"name": "Renamed"}, repeats=True),
    Form("console:tenant-erase", typed={"typed": "ours"}),

    Form("compliance:home", with_fact, WHY, reads=True),
    Form("compliance:search", page="home", reads=True),
    Form("compliance:download", with_fact, page="home", first=(("compliance:home", WHY),), reads=True),
    Form("compliance:event", lambda scene: scene.fact and [scene.events("fact.stored").get().sequence], WHY, reads=True),
    Form("compliance:people", with_fact, {"user": "ana"}, reads=True),
    Form("compliance:facts", compliance.ana, WHY, reads=True),
    Form("compliance:knowledge", compliance.ana, WHY, query=today, reads=True),
    Form("compliance:lift", lambda scene: compliance.restriction(scene)[:1], page="person"),
    Form("compliance:new-request", with_fact, {"user": "ana", "kind": "access"}, repeats=True),
    Form("compliance:new-request-for", compliance.ana, {"kind": "access"}, repeats=True),
    Form("compliance:extend", asked("access"), WHY),
    Form("compliance:close", asked("access"), WHY),
    Form("compliance:bundle", asked("access"), page="request", reads=True),
    Form("compliance:restrict", asked("restriction"), page="request"),
    Form("compliance:request-facts", asked("correction"), WHY, reads=True),
    Form("compliance:correct", asked("correction"), {"text": "Prefers replies in Italian."}, page="request-facts", first=(*READ_FACTS, ("compliance:correct", {})), meanwhile=reword),
    Form("compliance:erase-fact", asked("correction"), page="request-facts", first=(*READ_FACTS, ("compliance:erase-fact", {})), meanwhile=reword),
    Form("compliance:erase-proposal", lambda scene: compliance.naming_proposal(scene)[:1], page="request-facts", first=READ_FACTS),
    Form("compliance:erase-person", asked("erasure")),
    Form("compliance:erase-memory", asked("erasure")),
    Form("compliance:new-hold", with_fact, WHY | {"user": "ana"}, repeats=True),
    Form("compliance:new-hold-for", compliance.ana, WHY, repeats=True),
    Form("compliance:hold-copy", compliance.held_scope, WHY, repeats=True),
    Form("compliance:release", compliance.hold, WHY),
    Form("compliance:held-copy", compliance.held_erasure, WHY, reads=True),
    Form("compliance:new-export", repeats=True),
    Form("compliance:remove-export", after(compliance.export), page="exports"),
    Form("compliance:keys", typed={"name": "Case system"}, repeats=True),
    Form("compliance:revoke-key", compliance_key),
    Form("compliance:integrity", reads=True),
    Form("compliance:sign", page="integrity", repeats=True),
]
# fmt: on


def test_every_form_is_in_the_table():
    posted_to = {route.name for route in ROUTES if route.method == "POST"}
    for door in CALLERS:
        for pattern in get_resolver().namespace_dict[door][1].url_patterns:
            if "POST" in getattr(pattern.callback, "methods", ()):
                posted_to.add(f"{door}:{pattern.name}")
    expected = {name for name in posted_to if name.partition(":")[0] in CALLERS}
    assert {form.view for form in FORMS} == expected


@pytest.fixture
def scene(db, monkeypatch):
    # No request leaves the test: the issuer is not asked, and no mail is sent.
    monkeypatch.setattr("accounts.actions.sign_on.check_issuer", lambda actor, issuer: None)
    monkeypatch.setattr("memoryadmin.review.queue.can_be_mailed", lambda person: True)
    return Scene("ours")


def visit(form, scene):
    door = form.view.partition(":")[0]
    client, view = scene.caller(CALLERS[door]), f"{door}:{form.page}" if form.page else form.view
    return client, reverse(view, args=form.args(scene), query=form.query(scene))


def changes(scene):
    return scene.tenant.chain.events.exclude(action="staff.read").count()


def is_refused(page):
    return page.status_code == 404 or 'role="alert"' in page.text or "notice warning" in page.text


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.view)
def test_form_acts_once(scene, form):
    client, path = visit(form, scene)
    in_other_tab = None if form.repeats else form.open(scene, client, path)
    button = form.open(scene, client, path)
    before = changes(scene)

    signed_out = form.send(button, scene, Client())
    assert ("session had ended" in signed_out.text, changes(scene)) == (True, before)

    first = form.send(button, scene, client)
    assert first.status_code == 200
    if form.reads:
        assert form.send(button, scene, client).status_code == 200
        return
    assert 'role="alert"' not in first.text, words(first)
    done = changes(scene)
    again = form.send(button, scene, client)
    assert (again.redirect_chain, words(again)) == (first.redirect_chain, words(first))
    assert changes(scene) == done

    if in_other_tab:
        assert done > before
        assert form.send(in_other_tab, scene, client).status_code < 500
        assert changes(scene) == done


@pytest.mark.parametrize("form", [f for f in FORMS if f.meanwhile], ids=lambda form: form.view)
def test_form_is_refused_once_what_it_showed_has_changed(scene, form):
    client, path = visit(form, scene)
    button = form.open(scene, client, path)
    form.meanwhile(scene)
    before = changes(scene)
    assert is_refused(form.send(button, scene, client))
    assert changes(scene) == before
