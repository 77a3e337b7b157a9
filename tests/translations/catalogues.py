"""Bring the portal's catalogues up to date with the source, and compile them: `make translations`.

It needs Babel and no gettext. The compiled files are committed, so a checkout runs as it is.
"""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cache
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, Message, mofile, pofile
from django.conf import settings
from django.utils.translation import to_locale
from django.utils.translation.template import templatize

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "memoryadmin/locale"

# Where the words that a person can meet in the portal are written. Templates that these
# include or extend are followed.
SOURCES = """
    templates/portal/**/*.html templates/entrances/*.html templates/forms/*.html
    templates/[45]*.html templates/components/receipt.html
    memoryadmin/portal/*.py memoryadmin/pages/**/*.py memoryadmin/api/serializers/facts.py
    accounts/actor.py accounts/modes.py accounts/text.py accounts/models/scopes.py
    accounts/actions/pauses.py accounts/actions/credentials.py
    conversations/models.py conversations/actions/modes.py
    facts/reasons.py facts/categories.py facts/reader.py facts/models/*.py facts/actions/*.py
    facts/access/facts.py facts/access/own.py facts/access/proposals.py
    facts/erasure/*.py facts/gate/*.py facts/review/*.py
    imports/access.py imports/choosing.py imports/files.py imports/readers/*.py
""".split()  # noqa: SIM905

_STRING = r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_CALL_IN_TEMPLATE = re.compile(rf"\b(n?p?gettext|_)\(((?:{_STRING}(?:, )?)+)")
_FUNCTION = re.compile(r"_|n?p?gettext(_lazy|_noop)?")
_USED_TEMPLATE = re.compile(r"""{% (?:include|extends) ["']([^"']+)""")
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[a-z%]|{\w*}|</?\w[^>]*>")


def languages() -> list[str]:
    return [code for code, _name in settings.LANGUAGES if code != settings.LANGUAGE_CODE]


def path_of(language: str, suffix: str) -> Path:
    return FOLDER / to_locale(language) / f"LC_MESSAGES/django{suffix}"


@cache
def in_source() -> Catalog:
    """Every string that the portal can show, in order of file."""
    found = Catalog()
    for path in _files():
        text = path.read_text(encoding="utf-8")
        for function, strings in (_in_python if path.suffix == ".py" else _in_template)(text):
            context = strings.pop(0) if "pgettext" in function else None
            key = tuple(strings[:2]) if function.startswith("n") else strings[0]
            found.add(key, context=context, locations=[(path.relative_to(ROOT).as_posix(), None)])
    return found


def updated(language: str) -> Catalog:
    """The language's catalogue with new strings added, empty, and unused ones dropped."""
    locale = to_locale(language)
    old = Catalog(locale)
    if (path := path_of(language, ".po")).exists():
        old = pofile.read_po(BytesIO(path.read_bytes()), abort_invalid=True)
    new = Catalog(
        locale,
        header_comment="# The portal's words. These translations are model-written.",
        project="memoryadmin",
        version="1",
        creation_date=old.creation_date,
        revision_date=old.creation_date,
        fuzzy=False,
    )
    for message in list(in_source())[1:]:
        known = old.get(message.id, message.context)
        is_same = known and known.id == message.id and not known.fuzzy
        empty = ("",) * new.num_plurals if message.pluralizable else ""
        string = known.string if is_same else empty
        new.add(message.id, string, message.locations, context=message.context)
    return new


def faults(catalogue: Catalog) -> Iterator[str]:
    for message in list(catalogue)[1:]:
        if not all(_forms(message.string)):
            yield f"not translated: {message.id!r}"
        elif not _keeps_placeholders(message):
            yield f"placeholders differ: {message.id!r}"


def compiled(catalogue: Catalog) -> bytes:
    file = BytesIO()
    mofile.write_mo(file, catalogue)
    return file.getvalue()


def _keeps_placeholders(message: Message) -> bool:
    """The last form has those of the English. An earlier one may say "one" for its number."""
    english = [set(_PLACEHOLDER.findall(form)) for form in _forms(message.id)]
    forms = [set(_PLACEHOLDER.findall(form)) for form in _forms(message.string)]
    return forms[-1] >= english[-1] and all(
        english[0] & english[-1] <= form <= english[0] | english[-1] for form in forms
    )


def _forms(text: str | tuple[str, ...]) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else text


def _files() -> list[Path]:
    files = [path for pattern in SOURCES for path in sorted(ROOT.glob(pattern))]
    for path in files:  # It grows as it is read.
        for name in _USED_TEMPLATE.findall(path.read_text(encoding="utf-8")):
            if (used := ROOT / "templates" / name).exists() and used not in files:
                files.append(used)
    return files


def _in_python(source: str) -> Iterator[tuple[str, list[str]]]:
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        strings = [each.value for each in call.args if isinstance(each, ast.Constant)]
        if strings and _FUNCTION.fullmatch(function := getattr(call.func, "id", "")):
            yield function, strings


def _in_template(source: str) -> Iterator[tuple[str, list[str]]]:
    for function, arguments in _CALL_IN_TEMPLATE.findall(templatize(source)):
        yield function, ast.literal_eval(f"[{arguments}]")


def main() -> None:
    unfinished = []
    for language in languages():
        catalogue, path = updated(language), path_of(language, ".po")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            pofile.write_po(file, catalogue, width=None, include_lineno=False)
        path_of(language, ".mo").write_bytes(compiled(catalogue))
        unfinished += [f"{path.relative_to(ROOT)}: {fault}" for fault in faults(catalogue)]
    sys.exit("\n".join(unfinished) or None)


if __name__ == "__main__":
    main()
