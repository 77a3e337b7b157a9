import re
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from PIL import Image

from accounts.actions.branding import set_branding
from tests.browsing import adopt_session, assert_accessible
from tests.logos import image
from tests.portal.tour import Tour
from tests.world import World


@pytest.fixture
def ada(acme):
    return acme.staff("ada", admin=True)


def save(client, logo=None, **fields):
    if logo:
        fields["logo"] = SimpleUploadedFile("logo.png", logo, "image/png")
    return client.post("/console/branding", fields, follow=True)


def branded(page):
    return set(re.findall(r'(/brand/[^"]+)"', page.text))


def test_the_portal_and_its_entrance_show_the_tenants_logo_and_colour(acme, ada):
    save(ada, image("JPEG", (3000, 1000), comment="Drawn by Ada"), accent="#C2185B")
    entrance, home = Client().get(acme.link()), acme.portal().get("/portal/")
    assert branded(entrance) == branded(home)
    assert "memoryadmin" not in entrance.text
    assert "logo.svg" not in entrance.text + home.text
    served = {reply["Content-Type"]: reply.content for reply in map(Client().get, branded(home))}
    assert b"--accent: light-dark(#c2185b," in served["text/css"]
    assert Image.open(BytesIO(served["image/png"])).size == (384, 128)
    assert b"Ada" not in served["image/png"]
    assert not branded(World("other").portal().get("/portal/"))
    assert not branded(ada.get("/console/people"))


def test_the_logo_stays_until_it_is_removed(acme, ada):
    save(ada, image())
    assert len(branded(save(ada, accent="#1d4ed8"))) == 2
    assert not branded(save(ada, accent="", remove_logo="on"))


@pytest.mark.parametrize(
    ("logo", "accent", "complaint"),
    [
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "", "not a whole PNG"),
        (image()[:80], "", "not a whole PNG"),
        (image() + bytes(2**20), "", "over 1 MB"),
        (image() + bytes(4 * 2**20), "", "over 1 MB"),
        (image(size=(5000, 1)), "", "over 4096 pixels"),
        (image(), "red; }", "six digits or letters"),
    ],
    ids=["svg", "cut short", "heavy", "too heavy to be held", "wide", "colour"],
)
def test_bad_input_is_refused_with_its_cause(acme, ada, logo, accent, complaint):
    assert complaint in save(ada, logo, accent=accent).text
    assert not acme.tenant.brandings.exists()


@pytest.mark.django_db(transaction=True)
def test_any_accent_keeps_its_contrast_in_light_and_dark(acme, browser, live_server):
    Tour(acme)
    with browser.new_context(locale="de") as context:
        page = context.new_page()
        adopt_session(page, acme.portal(), live_server.url)
        for accent in ("#ffff00", "#ffffff", "#000000", "#0000ff"):
            set_branding(acme.operator, accent=accent, logo=image())
            page.goto(f"{live_server.url}/portal/waiting")
            assert_accessible(page)
