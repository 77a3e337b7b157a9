"""Every link between the project's Markdown pages leads to a file, and to a heading in it."""

import re

import pytest

from tests.docs.samples import BLOCK, ROOT

PAGES = sorted(
    [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("[a-z]*/README.md")], key=str
)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)")


def prose(path):
    return BLOCK.sub("", path.read_text(encoding="utf-8"))


def anchors(path):
    headings = re.findall(r"^#+ (.*)$", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(path):
    for name, anchor in LINK.findall(re.sub(r"`[^`\n]*`", "", prose(path))):
        target = path.parent / (name or path.name)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{name}#{anchor}"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_a_pages_links_lead_somewhere(path):
    assert list(broken_links(path)) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    path = tmp_path / "page.md"
    path.write_text("# Is it here?\n[a](#is-it-here) [b](page.md#gone) [c](gone.md)\n")
    assert list(broken_links(path)) == ["page.md#gone", "gone.md#"]
