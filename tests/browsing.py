"""For tests that drive Chromium against `live_server`."""

from importlib.resources import files

AXE = files("axe_playwright_python") / "axe.min.js"


def adopt_session(page, client, base_url):
    """Sign the browser in as a test client already is."""
    cookies = [
        {"name": name, "value": c.value, "url": base_url} for name, c in client.cookies.items()
    ]
    page.context.add_cookies([cookie for cookie in cookies if cookie["value"]])


def assert_accessible(page):
    """No axe-core violation, light or dark, and no sideways scrolling on a phone."""
    page.evaluate(AXE.read_text())
    for scheme, width in (("dark", 360), ("light", 1280)):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.set_viewport_size({"width": width, "height": 800})
        violations = page.evaluate("axe.run().then(result => result.violations)")
        found = [(v["id"], [node["html"] for node in v["nodes"]]) for v in violations]
        assert not found, (page.url, scheme, found)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
