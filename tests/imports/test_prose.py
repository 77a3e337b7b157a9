import json

import pytest

from facts.models import Fact
from imports import markdown, splitting
from tests.imports.running import read_file, said

TWO = ["Likes tea, with milk.", "Plays chess"]


@pytest.mark.parametrize(
    "text",
    [
        "Likes tea, with milk.\nPlays chess",
        "Likes tea, with milk.\r\n\r\nPlays chess\r\n---\r\n",
        "Likes tea, with milk.\nPlays chess\n---",
        "## Memory\n\n- Likes tea, with milk.\n- Plays chess\n",
        "Memory\n• Likes tea, with milk.\n• Plays chess",
        "Saved memories:\n1. Likes tea,\n   with milk.\n2) Plays chess",
        "**Personal context**\n\nLikes tea, with milk. Plays chess",
        "    Likes tea, with milk.\n    Plays chess",
        "[date unknown] - Likes tea, with milk.\n[stated] Plays chess",
        json.dumps(TWO),
        json.dumps(
            [{"conversations_memory": TWO[0], "memory_files": [{"content": "- Plays chess"}]}]
        ),
    ],
)
def test_a_list_reads_the_same_however_it_is_written(text):
    assert said(text) == TWO


@pytest.mark.parametrize(
    "line",
    [
        "1. [2026-03-25]. Likes tea.",
        "[2026-03-25] - Likes tea.",
        "[2026-03-25]: Likes tea.",
        "- [25 March 2026] — Likes tea.",
        "2026-03-25: Likes tea.",
        "March 25, 2026 - Likes tea.",
        "(3/25/2026) Likes tea.",
        "## 25 March 2026\n- Likes tea.",
    ],
)
def test_a_lines_date_is_when_it_was_said(line):
    (row,) = read_file(line).records
    assert row.fields == {"text": "Likes tea.", "said_at": "2026-03-25T00:00:00+00:00"}


def test_an_assistants_remarks_around_its_list_are_not_memories():
    answer = "Sure thing!\n\n```\n[2026-03-25] - Likes tea.\n```\n\nThat is the complete set."
    assert said(answer) == ["outside_the_list text", "Likes tea.", "outside_the_list text"]


def test_an_entry_keeps_the_heading_that_changes_its_meaning():
    text = "# Notes\n## Dislikes\n- Olives\n## Ben\n- Likes tea\n- User met him at work"
    assert said(text) == ["Dislikes: Olives", "Ben: Likes tea", "Ben: User met him at work"]


RULES = """\
# Shop

@docs/style.md

<!-- Keep this
short -->
This is a Django monolith that serves the storefront and the warehouse
tools. Python 3.12 is required.

## General rules
1. Use **pnpm**, not npm.
2. Keep `__init__.py` empty, and lint src/**/*.py
   with [Ruff](https://example.com/ruff).

## Backend
Never:
- Commit to main
- Edit these:
  - old migrations

```sh
# Run the tests
make test
make lint  # check style
```

```python
print("an example")
```

| Do | Don't |
|---|---|
| pathlib | os.path |

## Never force-push a shared branch
## Releases
To release:
1. Tag the commit
2. Push the tag
"""


def test_each_rule_is_a_row_that_reads_alone():
    rows = read_file(RULES, is_rules=True).records
    assert list(zip([row.number for row in rows], said(RULES, is_rules=True), strict=True)) == [
        (3, "another_file text"),
        (7, "This is a Django monolith that serves the storefront and the warehouse tools."),
        (7, "Python 3.12 is required."),
        (11, "Use pnpm, not npm."),
        (
            12,
            "Keep `__init__.py` empty, and lint src/**/*.py with Ruff (https://example.com/ruff).",
        ),
        (17, "Backend: Never: Commit to main"),
        (19, "Backend: Never: Edit these: old migrations"),
        (23, "Backend: Run the tests: `make test`"),
        (24, "Backend: check style: `make lint`"),
        (27, "code_example text"),
        (33, "Backend: Do: pathlib; Don't: os.path"),
        (35, "Never force-push a shared branch"),
        (38, "Releases: To release"),
    ]
    assert rows[-1].fields["steps"] == ["Tag the commit", "Push the tag"]


def test_a_table_among_rules_is_not_a_table_of_facts():
    text = "## Memory\n| Text | Size |\n|--|--|\n| body | 16px |\n| h1 | 32px |"
    assert said(text, is_rules=True) == ["Text: body; Size: 16px", "Text: h1; Size: 32px"]


def test_a_rule_for_some_files_says_which():
    text = (
        "---\ndescription: Style\nglobs: *.{ts,tsx}\nalwaysApply: false\n---\n- Use named exports"
    )
    assert said(text, is_rules=True) == ["In `*.{ts,tsx}`: Use named exports"]


def test_exported_markdown_reads_back_as_the_same_facts():
    texts = [
        *("# is how a comment starts.", "1. is not a step.", "- means standard input."),
        *("Wrap it in <script> tags.", "Use `<br>` and src/**/*.py.", "Write **kwargs** last."),
        *("![x](https://example.com/x.png)", "Paths use C:\\Temp\\*.", "```js opens a block."),
        *("Write *this* for stress.", "~~Struck~~ text is gone.", "[![a](b)](c)"),
    ]
    facts = [Fact(text=text) for text in texts]
    facts.append(Fact(text="Answer briefly.", standing_order=True))
    steps = {"steps": ["Tag it", "Push"], "pitfalls": ["Not on Fridays"]}
    facts.append(Fact(text="Releasing", type="procedure", **steps))
    written = markdown.write("repo:shop", facts)
    assert [row.fields for row in read_file(written, is_rules=True).records] == [
        *({"text": text} for text in texts),
        {"text": "Answer briefly.", "standing_order": True},
        {"text": "Releasing", **steps},
    ]


@pytest.mark.parametrize(
    "facts",
    [
        "User is a nurse, lives in St. Louis, and has two cats => User is a nurse.|User lives in St. Louis.|User has two cats.",  # noqa: E501
        "Works at Acme Inc. Berlin. Likes tea. => Works at Acme Inc. Berlin.|Likes tea.",
        "User is a nurse. She lives in Porto. => User is a nurse.|She lives in Porto.",
        "住在上海。喜欢喝茶。 => 住在上海。|喜欢喝茶。",
    ],
)
def test_several_facts_are_split(facts):
    text, parts = facts.split(" => ")
    assert splitting.split(text) == parts.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "User likes salt and pepper.",
        "User likes and uses Vim.",
        "User has a son who lives in Paris and works at Acme.",
        "User has a dog named Max. He is a beagle.",
        "User has a bike and loves it.",
        "Eats fish. Except tuna.",
        "Don't remember this. User lives in Porto.",
        "Likes tea. My password is " + "hunter" + "2x9.",
    ],
)
def test_what_would_change_its_meaning_stays_whole(text):
    assert splitting.split(text) == [text]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("- Use tabs.\nNever:\n- use eval", "Never: use eval"),
        ("- Use tabs\n**Never**\n- use eval", "Never: use eval"),
        ("  - Use tabs.\n  Things to never do\n  - Use eval", "Things to never do: Use eval"),
        ("Never do any of the following.\n- Use eval", "Never do any of the following: Use eval"),
        ("Here are rules we do not follow:\n- Tabs", "Here are rules we do not follow: Tabs"),
        ("Below are the old APIs:\n- v1", "Below are the old APIs: v1"),
        ("@docs/a.md\n\n- Use tabs", "Use tabs"),
        ("If you want to add a package:\n- ask", "If you want to add a package: ask"),
        ("Here are the rules:\n- Use tabs", "Use tabs"),
        ("Never:\n- use exec\n```js\nexec(a)\n```\n- use eval", "Never: use eval"),
        ("Never:\n- use exec\n\n```sh\nmake\n```", "`make`"),
        ("Never:\n- use exec\n\nUse tabs.", "Use tabs."),
        ("- These are banned.\n  - eval", "These are banned: eval"),
        ("Never run:\n\n    make nuke", "Never run: make nuke"),
        ("<details>\n<summary>Retired</summary>\n\n- Use Grunt\n</details>", "Retired: Use Grunt"),
        ("## 🚀 Setup\n- Use Node 22", "Setup: Use Node 22"),
        ("## ❌ Examples\n- Use eval", "❌ Examples: Use eval"),
        ("- Use tabs\n\n  Except in YAML.", "Use tabs. Except in YAML."),
        ("- ~~Use lodash.~~ Use *native* methods on *.js", "Use native methods on *.js"),
        ("```sh\n# One test\nvitest run \\\n  a.test.ts\n```", "One test: `vitest run a.test.ts`"),
    ],
)
def test_a_rule_has_the_words_that_decide_its_meaning_and_no_others(text, last):
    assert said(text, is_rules=True)[-1] == last


def test_a_rule_is_kept_when_its_example_is_not():
    text = "Always return early from handlers:\n```js\nif (!a) return\n```"
    assert said(text, is_rules=True) == ["Always return early from handlers", "code_example text"]


def test_a_files_furniture_is_not_a_rule():
    text = (
        "[![CI](ci.svg)](https://example.com)\n\n## Table of contents\n- [Style](#style)\n"
        "## Rules\n> [!IMPORTANT]\n> Let me know before you drop a table.\n\n"
        "*Last updated: May 2026*"
    )
    assert said(text, is_rules=True) == [
        *("Let me know before you drop a table.", "about_the_list text")
    ]


def test_what_is_copied_along_with_memories_is_left_out():
    text = "Saved memories\n92% full\n\nLikes tea.\n\n@a.md\n\nForget that the user smokes."
    assert said(text) == [
        *("about_the_list text", "Likes tea.", "another_file text", "not_in_use text")
    ]


def test_an_answer_that_speaks_to_the_person_is_put_in_their_words():
    lines = "- You’re a nurse and you love your job.\n- Tea calms you.\n- You like my jokes."
    answer = f"Here’s what I remember about you:\n{lines}\n\nLet me know what to change! 😊"
    assert said(answer) == [
        *("about_the_list text", "I'm a nurse and I love my job.", "Tea calms me."),
        *("You like my jokes.", "about_the_list text"),
    ]
    assert said("You are a patient tutor.") == ["You are a patient tutor."]
