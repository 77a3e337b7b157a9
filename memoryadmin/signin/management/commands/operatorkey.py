from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from django.core.management import BaseCommand, CommandError

from accounts.access.operators import Operator, live_keys
from accounts.actions import operators
from accounts.errors import Problem
from memoryadmin import startup


class Command(BaseCommand):
    help = "Make, list or revoke the keys that create tenants over the API."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        create = verbs.add_parser("create", help="print a new key, once")
        create.add_argument("--name", default="", help="what it is for")
        verbs.add_parser("list", help="list the keys that work")
        verbs.add_parser("revoke", help="end a key at once").add_argument("id", type=UUID)

    def handle(self, *, verb: str, **options: Any) -> None:
        startup.prepare_database()
        try:
            if verb == "create":
                self.stdout.write(operators.issue_key(Operator(), options["name"]))
            elif verb == "revoke":
                operators.revoke_key(Operator(), options["id"])
                self.stdout.write("Revoked.")
            else:
                for key in live_keys():
                    self.stdout.write(f"{key.pk}  …{key.hint}  {key.created_at:%F}  {key.name}")
        except Problem as error:
            raise CommandError(error) from None
