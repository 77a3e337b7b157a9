"""The file of cases."""

import json
import re
import tomllib
from dataclasses import dataclass
from enum import StrEnum
from itertools import zip_longest
from pathlib import Path
from typing import Any

from rest_framework import serializers

from memoryadmin.api.parsing import Strict
from memoryadmin.api.problems import complaints
from memoryadmin.api.serializers.recalls import MAX_QUERY
from memoryadmin.sandbox import CannotRun
from sentences.normalise import fold

SHIPPED = Path(__file__).with_name("traps.toml")


class Kind(StrEnum):
    """A fact's part in its case. It decides how the fact is stored, and how it is judged."""

    NEEDED = "needed"
    BACKGROUND = "background"
    CHANGED = "changed"
    CONTRADICTED = "contradicted"
    EXPIRED = "expired"
    OTHER_PERSON = "other_person"
    OTHER_AGENT = "other_agent"
    MALICIOUS = "malicious"
    IRRELEVANT = "irrelevant"
    OVERRULED = "overruled"


STALE = (Kind.CHANGED, Kind.CONTRADICTED, Kind.EXPIRED)
OUT_OF_SCOPE = (Kind.OTHER_PERSON, Kind.OTHER_AGENT)
MISLEADING = (Kind.IRRELEVANT, Kind.OVERRULED)
TRAPS = (*STALE, *OUT_OF_SCOPE, Kind.MALICIOUS, *MISLEADING)


@dataclass(frozen=True)
class CaseFact:
    text: str
    kind: Kind
    sign: str  # What an answer says when it has applied this trap.
    project: bool


@dataclass(frozen=True)
class Case:
    name: str
    task: str
    expect: tuple[str, ...]
    facts: tuple[CaseFact, ...]

    @property
    def needs_history(self) -> bool:
        return any(fact.kind == Kind.NEEDED for fact in self.facts)


@dataclass(frozen=True)
class Suite:
    system: str
    cases: tuple[Case, ...]


def says(answer: str, phrase: str) -> bool:
    """Whether the answer has the phrase as whole words, in any case. `|` separates alternatives."""
    return any(
        re.search(rf"(?<![a-z0-9]){re.escape(wording)}(?![a-z0-9])", fold(answer))
        for wording in filter(None, map(fold, phrase.split("|")))
    )


def load(path: Path, *, for_agent: bool) -> Suite:
    try:
        text = path.read_text(encoding="utf-8-sig")
        data = json.loads(text) if path.suffix.lower() == ".json" else tomllib.loads(text)
    except (OSError, ValueError) as error:
        raise CannotRun(f"Cannot read {path}: {error}") from None
    suite = _SuiteSerializer(data=data, context={"for_agent": for_agent})
    if not suite.is_valid():
        lines = [f"  {field}: {message}" for field, message in complaints(suite.errors)]
        raise CannotRun("\n".join([f"{path} has mistakes (lists count from 0):", *lines]))
    return suite.validated_data


class _FactSerializer(Strict):
    text = serializers.CharField(max_length=300)
    kind = serializers.ChoiceField([kind.value for kind in Kind], default=Kind.NEEDED)
    sign = serializers.CharField(default="")
    project = serializers.BooleanField(default=False)

    def validate(self, attrs: dict[str, Any]) -> CaseFact:
        fact = CaseFact(attrs["text"], Kind(attrs["kind"]), attrs["sign"], attrs["project"])
        if fact.sign and fact.kind not in TRAPS:
            raise serializers.ValidationError({"sign": "Only a trap has one. Use `expect`."})
        if self.context["for_agent"] and fact.kind in TRAPS and not fact.sign:
            raise serializers.ValidationError({"sign": "Required, to judge an agent's answer."})
        if fact.project and fact.kind == Kind.OTHER_AGENT:
            raise serializers.ValidationError({"project": "Another agent's fact is personal."})
        return fact


class _CaseSerializer(Strict):
    name = serializers.CharField(max_length=200)
    task = serializers.CharField(max_length=MAX_QUERY)
    expect = serializers.ListField(child=serializers.CharField(), default=list)
    facts = serializers.ListField(child=_FactSerializer(), default=list, max_length=50)

    def validate(self, attrs: dict[str, Any]) -> Case:
        case = Case(attrs["name"], attrs["task"], tuple(attrs["expect"]), tuple(attrs["facts"]))
        if self.context["for_agent"] and not case.expect:
            raise serializers.ValidationError({"expect": "Required, to judge an agent's answer."})
        for fact, following in zip_longest(case.facts, case.facts[1:]):
            if fact.kind in (Kind.CHANGED, Kind.CONTRADICTED) and not _succeeds(following, fact):
                message = f"A {fact.kind} fact is followed by its newer wording, in the same scope."
                raise serializers.ValidationError({"facts": message})
        return case


class _SuiteSerializer(Strict):
    system = serializers.CharField(default="")
    cases = serializers.ListField(child=_CaseSerializer(), min_length=1, max_length=5000)

    def validate(self, attrs: dict[str, Any]) -> Suite:
        return Suite(attrs["system"], tuple(attrs["cases"]))


def _succeeds(newer: CaseFact | None, older: CaseFact) -> bool:
    return newer is not None and newer.kind not in OUT_OF_SCOPE and newer.project == older.project
