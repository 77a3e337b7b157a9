import json
import re
import tomllib
from html import unescape
from pathlib import Path

from memoryadmin.portal import app_settings
from tests.portal.household import at

MANUAL = Path(__file__).parents[2] / "docs/mcp.md"
ADDRESS = "https://memory.example.com/mcp"


def parsed(code):
    if code.startswith(("{", "[")):
        return (json.loads if code.startswith("{") else tomllib.loads)(code)
    return code.strip()


def snippets(page):
    return [unescape(code) for code in re.findall(r"<code>(.*?)</code>", page.text, re.DOTALL)]


def test_the_manual_shows_the_portals_settings():
    blocks = re.findall(r"```(?:json|toml|console)\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    offered = [
        *app_settings.signing_in(ADDRESS, for_project=False),
        *app_settings.with_key(ADDRESS),
        app_settings.signing_in(f"{ADDRESS}?scope=repo:payments", for_project=True)[0],
    ]
    shown = [ADDRESS, *map(parsed, blocks)]
    assert [each for each in offered if parsed(each.code) not in shown] == []


def test_a_chosen_project_is_in_every_apps_settings_and_a_key_in_none(acme):
    acme.scope("repo:payments", "project")
    acme.scope("repo:closed", "project", {"ben": "writer"})
    ana, chosen = acme.portal("ana"), at("connections", project="repo:payments")
    offered = snippets(ana.get(chosen))
    address, key, *with_key = snippets(ana.post(chosen, {"name": "Laptop", "agent": "helper"}))
    assert address == "http://testserver/mcp?scope=repo:payments"
    assert (len(offered), len(with_key)) == (6, 3)
    assert all(address in code and key not in code for code in offered + with_key)
    assert "repo:closed" not in ana.get(at("connections", project="repo:closed")).text
