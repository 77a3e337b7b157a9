from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.access.operators import Operator
from accounts.actions import operators
from accounts.errors import Problem
from memoryadmin import startup
from memoryadmin.addresses import invitation_url


class Command(BaseCommand):
    help = "Print an invitation for one more admin of a tenant that has none who can sign in."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")

    def handle(self, *, slug: str, **options: Any) -> None:
        startup.prepare_database()
        try:
            secret = operators.invite_admin(Operator(), slug)
        except Problem as error:
            raise CommandError(error) from None
        self.stdout.write(invitation_url(secret))
