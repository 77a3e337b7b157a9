import json
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from accounts.actions.tenants import create_tenant
from accounts.errors import Invalid
from memoryadmin import startup
from memoryadmin.addresses import invitation_url


class Command(BaseCommand):
    help = "Create a tenant, with an app key and an invitation for its first admin."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--name", default="", help="the name that people see")
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, *, slug: str, name: str, as_json: bool, **options: Any) -> None:
        startup.prepare_database()
        try:
            new = create_tenant(slug, name)
        except Invalid as error:
            raise CommandError(f"{error.field}: {error}") from None
        url = invitation_url(new.admin_invitation)
        if as_json:
            reply = {"tenant": slug, "app_key": new.app_key, "admin_invite_url": url}
            self.stdout.write(json.dumps(reply))
        else:
            self.stdout.write(f"Created {slug}. These are shown once.")
            self.stdout.write(f"  App key:           {new.app_key}\n  Admin invitation:  {url}")
