from textwrap import indent

from django.conf import settings
from django.urls import reverse

from memoryadmin.addresses import public_url
from memoryadmin.demo import samples
from memoryadmin.demo.roles import ROLES

WELCOME = """
This demo holds sample data only, in {home}
Anyone who can reach it can sign in. Open a link:

{links}

Or recall as the end user's travel agent:

{curl}
"""


def prepare() -> str:
    """Fill the demo if it is empty, and say how to get in."""
    samples.fill()
    tenant = samples.first_tenant()
    assert tenant is not None
    links = "\n".join(
        f"{role.label!s:<12}{public_url(reverse('demo:sign-in', args=[key]))}"
        for key, role in ROLES.items()
    )
    curl = samples.curl_command(tenant)
    return WELCOME.format(home=settings.HOME, links=indent(links, "  "), curl=indent(curl, "  "))
