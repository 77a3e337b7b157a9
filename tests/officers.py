"""Compliance staff at their pages, and the files that they are given."""

import csv
import io
import json
from zipfile import ZipFile

from django.urls import reverse
from django.utils import timezone

from audit.vocabulary import Via
from oversight.access.bundle import bundle, csv_chunks
from oversight.streaming import json_chunks

SPANISH, FRENCH = "Prefers replies in Spanish.", "Prefers replies in French."
SEATS, METRIC = "Likes window seats on trains.", "Uses metric units."


class Officer:
    def __init__(self, world, user="cleo"):
        self.client = world.staff(user, compliance=True)
        self.actor = world.actor(user, Via.COMPLIANCE)

    def get(self, name, *args, **query):
        return self.client.get(reverse(f"compliance:{name}", args=args, query=query), follow=True)

    def post(self, name, *args, query=None, **form):
        url = reverse(f"compliance:{name}", args=args, query=query)
        return self.client.post(url, form, follow=True)

    def log(self, kind, user="ana", **form):
        """A request, logged today."""
        form = {"user": user, "kind": kind, "received_on": timezone.localdate(), **form}
        return self.post("new-request", **form).context["asked"]


def downloaded(actor):
    """A person's own download, read back from its JSON."""
    return json.loads(b"".join(json_chunks(bundle(actor, actor.person))))


def as_csv(kept):
    return b"".join(csv_chunks(kept)).decode("utf-8-sig")


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def exported_rows(file):
    with ZipFile(file) as archive:
        if "events.csv" in archive.namelist():
            return table(archive.read("events.csv"))
        return [json.loads(line) for line in archive.read("events.jsonl").splitlines()]


def readings(world, user):
    """The reasons for which staff have read this person's text."""
    events = world.events("staff.read").filter(subject=world.person(user).pk)
    return list(events.values_list("note__text", flat=True))
