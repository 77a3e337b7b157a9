import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from imports.records import MAX_BYTES
from tests.console.visiting import Console, words


def upload(console, data):
    return console.post("import-new", file=SimpleUploadedFile("facts.csv", data))


def test_a_big_upload_never_touches_the_disk(console, settings, tmp_path):
    settings.FILE_UPLOAD_TEMP_DIR = tmp_path / "missing"
    padded = (
        b"text,user,agent\nLikes tea.,ana,helper" + b"\n" * settings.FILE_UPLOAD_MAX_MEMORY_SIZE
    )
    assert "1 row is ready" in words(upload(console, padded))


def test_a_file_past_the_limit_is_refused(acme, console):
    assert "over 20 MB" in words(upload(console, b"x" * (MAX_BYTES + 1)))
    for size in (MAX_BYTES + 2**19, 2 * MAX_BYTES):
        assert "at most 20 MB" in words(upload(console, b"x" * size))
    assert not acme.tenant.imports.exists()


def test_an_unreadable_file_is_explained_on_the_form(console):
    assert "No header row" in words(upload(console, b"name,note\nana,Likes tea."))


def test_an_upload_needs_its_csrf_token(acme, console):
    strict = Client(enforce_csrf_checks=True)
    strict.cookies = console.client.cookies
    assert upload(Console(strict), b"text\nLikes tea.").status_code == 403


def test_the_report_downloads_as_numbers_and_codes(console):
    batch = upload(console, b"text,user,agent\nLikes tea.,ana,nobody").context["batch"]
    report = console.get("import-report", batch.pk).content.decode("utf-8-sig")
    assert report.splitlines()[1].startswith("2,invalid,no_such_agent,")
    assert "tea" not in report


def test_a_filter_never_shows_rows_of_another_outcome(console):
    page = upload(console, b"text,user,agent\nLikes tea.,ana,helper").request["PATH_INFO"]
    assert console.client.get(page, {"outcome": "refsued"}).status_code == 404
    assert console.client.get(page, {"outcome": "refused"}).context["lines"] == []


def test_the_agents_and_scopes_that_a_download_needs_are_named(console):
    facts = [{"text": "Likes tea.", "agent": name} for name in ("helper", "sales", "Not a name")]
    shared = [facts[0] | {"shared_with": "repo:x"}]
    file = {"format": "memoryadmin.person", "version": 1, "facts": facts, "shared_facts": shared}
    shown = words(upload(console, json.dumps(file | {"user": "ana"}).encode()))
    assert "Agents to add, with memory on: sales. Scopes to add: repo:x." in shown
