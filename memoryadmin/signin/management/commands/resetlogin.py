from argparse import ArgumentParser
from typing import Any

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.core.management import BaseCommand, CommandError
from django.urls import reverse

from accounts.access.operators import Operator
from accounts.actions import logins
from accounts.models import User
from memoryadmin import startup
from memoryadmin.addresses import public_url


class Command(BaseCommand):
    help = "Print a link, good for an hour, with which a member of staff sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--second-factor", action="store_true", help="also remove theirs")

    def handle(self, *, email: str, second_factor: bool, **options: Any) -> None:
        startup.prepare_database()
        login = User.objects.filter(email=email.lower()).first()
        if login is None:
            raise CommandError("No login has this address.")
        if second_factor:
            logins.remove_second_factor(Operator(), login)
        logins.note_change(login, logins.Change.RESET_LINK_ISSUED, Operator())
        key = [user_pk_to_url_str(login), default_token_generator.make_token(login)]
        self.stdout.write(public_url(reverse("account_reset_password_from_key", args=key)))
