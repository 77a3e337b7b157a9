import threading
from datetime import timedelta
from functools import partial
from uuid import uuid4

import pytest
from celery import current_app
from django.db import transaction
from django.utils import timezone

from jobs import running, sending
from jobs.models import Job
from jobs.threads import TaskThreads
from tests.servers import eventually

pytestmark = pytest.mark.django_db

ACME, GLOBEX = uuid4(), uuid4()
LEASE = timedelta(minutes=1)


@pytest.fixture
def declare():
    def make(work, threads=2, per_tenant=1):
        work.__name__ = f"work_{uuid4().hex}"
        return running.job(threads=threads, per_tenant=per_tenant, lease=LEASE)(work)

    return make


@pytest.fixture
def sent(monkeypatch):
    """Messages that are on their way, for the test to deliver or lose."""
    messages = []
    monkeypatch.setattr(sending, "can_send", lambda: True)
    monkeypatch.setattr(sending, "send", lambda *message: messages.append(message))
    return messages


def deliver(message):
    task, *ids = message
    current_app.tasks[task](*ids)


def test_a_job_is_done_once_however_often_it_is_added_or_its_message_arrives(declare, sent):
    done = []
    kind = declare(lambda *ids: done.append(ids))
    kind.start([(ACME, 1), (ACME, 1)])
    kind.start([(ACME, 1)])
    [message] = sent
    deliver(message), deliver(message)
    assert (done, Job.objects.count()) == ([(ACME, "1")], 0)


def test_a_job_takes_no_text(declare):
    with pytest.raises(TypeError, match="never text"):
        declare(lambda *ids: None).start([(ACME, "Plays the cello.")])


def test_a_lost_message_is_sent_again(declare, sent, time_machine):
    kind = declare(lambda *ids: None)
    kind.start([(ACME, 1)])
    time_machine.move_to(timezone.now() + running.RESEND_AFTER)
    kind.start()
    assert sent == [sent[0]] * 2


def test_messages_that_were_only_slow_do_not_multiply(declare, sent, time_machine):
    kind = declare(lambda *ids: True)
    kind.start([(ACME, 1)])
    time_machine.move_to(timezone.now() + running.RESEND_AFTER)
    kind.start()
    deliver(sent.pop(0)), deliver(sent.pop(0))
    assert len(sent) == 1


def test_tenants_take_turns_at_a_tasks_threads():
    threads, released, done = TaskThreads(), threading.Event(), []
    threads.submit("task", 1, released.wait)
    for tenant in ("acme", "acme", "acme", "globex"):
        threads.submit("task", 1, partial(done.append, tenant), tenant)
    released.set()
    eventually(lambda: len(done) == 4)
    threads.stop(60)
    assert done == ["acme", "globex", "acme", "acme"]


def test_one_tenants_backlog_keeps_no_other_waiting(declare, sent):
    done = []
    kind = declare(lambda tenant, number: done.append(tenant), per_tenant=2)
    kind.start([*((ACME, number) for number in range(20)), (GLOBEX, 0)])
    while sent:
        deliver(sent.pop(0))
    assert GLOBEX in done[:3]
    assert len(done) == 21


def test_a_job_with_more_to_do_goes_to_the_back_of_the_line(declare):
    done = []
    kind = declare(lambda tenant, number: done.append(number) or done.count(number) < 2)
    kind.start([(ACME, 1), (ACME, 2)])
    assert done[:2] == done[2:]
    assert sorted(done) == ["1", "1", "2", "2"]


def test_a_failure_is_retried_ever_later_and_stops_no_other_job(
    declare, sent, time_machine, caplog
):
    time_machine.move_to(timezone.now(), tick=False)
    kind, waits = declare(lambda tenant, number: 1 / int(number) and None), []
    kind.add([(ACME, 0), (ACME, 1)])
    for _ in range(7):
        kind.start()
        while sent:
            deliver(sent.pop(0))
        waits.append((Job.objects.get().due_at - timezone.now()).total_seconds())
        time_machine.shift(waits[-1])
    assert waits == [5, 30, 120, 600, 1800, 3600, 3600]
    assert caplog.text.count("ZeroDivisionError") == 7


def test_waiting_and_failing_jobs_show_in_the_metrics(declare, sent, client, settings):
    settings.METRICS_TOKEN = "token"
    kind = declare(lambda *ids: 1 / 0)
    kind.start([(ACME, 1), (ACME, 2)])
    deliver(sent.pop())
    page = client.get("/metrics", headers={"Authorization": "Bearer token"}).text
    assert f'memoryadmin_jobs{{task="{kind.name}"}} 2.0' in page
    assert f'memoryadmin_jobs_failing{{task="{kind.name}"}} 1.0' in page


def test_a_silent_job_is_taken_over_and_its_first_run_cannot_finish_it(declare, sent, time_machine):
    kind = declare(lambda *ids: None)
    first = kind.reserve(ACME, 1)
    kind.start()
    assert sent == []
    time_machine.move_to(timezone.now() + LEASE)
    kind.start()
    kind.run(first)
    assert Job.objects.exists()
    deliver(sent.pop())
    assert not Job.objects.exists()


def test_a_job_that_renews_its_lease_keeps_it(declare, sent, time_machine):
    def work(*ids):
        for _ in range(3):
            time_machine.move_to(timezone.now() + LEASE / 2)
            running.renew_lease()
            kind.start()

    kind = declare(work)
    kind.run(kind.reserve(ACME, 1))
    assert (sent, Job.objects.count()) == ([], 0)


def test_a_job_added_while_the_clock_was_a_year_ahead_is_not_stuck(declare, time_machine):
    kind, now = declare(lambda *ids: None), timezone.now()
    time_machine.move_to(now + timedelta(days=365))
    kind.add([(ACME, 1)])
    time_machine.move_to(now)
    kind.start()
    assert not Job.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_work_is_woken_by_a_commit_and_not_by_a_rollback(sent):
    with transaction.atomic():
        sending.wake("undone")
        transaction.set_rollback(True)
    with transaction.atomic():
        sending.wake("done")
        assert sent == []
    assert eventually(lambda: sent) == [("done",)]


@pytest.mark.django_db(transaction=True)
def test_a_task_whose_threads_all_hang_delays_no_other_task(declare):
    released, done = threading.Event(), threading.Event()
    hanging = declare(lambda *ids: released.wait(60) and None, per_tenant=5)
    quick = declare(lambda *ids: done.set())
    with sending.running_here():
        try:
            hanging.start((ACME, number) for number in range(5))
            quick.start([(ACME, 0)])
            assert done.wait(30)
        finally:
            released.set()
        eventually(lambda: not Job.objects.exists())
