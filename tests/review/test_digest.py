from datetime import timedelta
from smtplib import SMTPRecipientsRefused

import pytest
from django.core.mail.backends import locmem
from django.utils import timezone

from accounts.actions import people
from accounts.errors import Forbidden
from accounts.models import User
from facts.review.reviewers import unreviewable_scopes
from memoryadmin.tasks import send_digests

DOCS = "The docs are written in Markdown."


def warnings(world):
    return [(s.name, s.has_reviewer, s.stranded) for s in unreviewable_scopes(world.operator)]


def test_reviewer_with_a_login_gets_counts_and_no_text(desk, acme, mailoutbox):
    acme.staff("ravi")
    desk.propose(DOCS)
    acme.token("ravi").propose("The team meets on Mondays.", scope="team")
    send_digests()
    [mail] = mailoutbox
    assert (mail.to, mail.subject) == (
        ["ravi@acme.example"],
        "1 proposal is waiting for you at Acme",
    )
    assert "- repo: 1 proposal, which lapses on" in mail.body
    assert "/review/" in mail.body
    assert "Markdown" not in mail.body


def test_digest_goes_at_most_daily_and_only_while_something_waits(
    desk, acme, mailoutbox, time_machine
):
    acme.staff("ravi")
    send_digests()
    desk.propose(DOCS)
    for hours, sent in ((0, 1), (0, 1), (23, 1), (2, 2), (14 * 24, 2)):
        time_machine.move_to(timezone.now() + timedelta(hours=hours))
        send_digests()
        assert len(mailoutbox) == sent


@pytest.mark.parametrize("lacking", ["an address", "a mail server"])
def test_digest_is_neither_sent_nor_promised_without(
    desk, acme, mailoutbox, settings, capsys, lacking
):
    ravi = acme.staff("ravi")
    desk.propose(DOCS)
    assert "one email a day" in ravi.get("/review/").text
    if lacking == "an address":
        User.objects.filter(email="ravi@acme.example").update(email=None)
    else:
        settings.EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
    send_digests()
    assert (mailoutbox, capsys.readouterr().out) == ([], "")
    assert "one email a day" not in ravi.get("/review/").text


def test_digest_can_be_turned_off_and_on(desk, acme, mailoutbox):
    ravi = acme.staff("ravi")
    desk.propose(DOCS)
    for wanted, sent in (("false", 0), ("true", 1)):
        desk.send(ravi, "digest", wanted=wanted)
        send_digests()
        assert len(mailoutbox) == sent


def test_failed_mail_spares_the_others_and_is_tried_again(desk, acme, mailoutbox, monkeypatch):
    deliver = locmem.EmailBackend.send_messages

    def refuse_ravi(backend, mails):
        if mails[0].to == ["ravi@acme.example"]:
            raise SMTPRecipientsRefused({})
        return deliver(backend, mails)

    acme.staff("ravi")
    acme.staff("rita")
    desk.propose(DOCS)
    with monkeypatch.context() as patch:
        patch.setattr(locmem.EmailBackend, "send_messages", refuse_ravi)
        send_digests()
    send_digests()
    assert [mail.to for mail in mailoutbox] == [["rita@acme.example"], ["ravi@acme.example"]]


def test_admin_is_mailed_when_proposals_have_no_reviewer(acme, mailoutbox):
    acme.staff("ada", admin=True)
    acme.scope("team", members={"ana": "writer"})
    acme.token("ana").propose(DOCS, scope="team")
    send_digests()
    [mail] = mailoutbox
    assert "- team: 1 proposal (it has no reviewer)" in mail.body


def test_agents_and_deactivated_people_do_not_count_as_reviewers(acme):
    acme.scope("team", agents={"helper": "manager"})
    assert warnings(acme) == []
    people.deactivate(acme.operator, acme.person("rita"))
    assert warnings(acme) == [("team", False, 0)]


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ({}, [("team", True, 1)]),
        ({"kind": "project"}, []),
        ({"allows_self_approval": True}, []),
        ({"members": {"rita": "manager", "ana": "reviewer"}}, []),
    ],
)
def test_only_reviewers_own_proposal_is_stranded(acme, scope, expected):
    acme.scope("team", **scope)
    acme.token("ana").propose("The team meets on Mondays.", scope="team")
    acme.token("rita").propose(DOCS, scope="team")
    assert warnings(acme) == expected


def test_only_admins_learn_which_scopes_lack_reviewers(acme):
    with pytest.raises(Forbidden):
        unreviewable_scopes(acme.actor("rita"))
