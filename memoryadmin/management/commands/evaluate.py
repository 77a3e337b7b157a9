import os
import shlex
from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from conversations.language_model import LanguageModel
from memoryadmin.addresses import public_url
from memoryadmin.evaluation import cases, running
from memoryadmin.evaluation.agents import Agent, CommandAgent, ModelAgent
from memoryadmin.evaluation.judging import Summary, Thresholds
from memoryadmin.evaluation.reports import Report
from memoryadmin.management.reporting import COULD_NOT_RUN, FAILED, ReportingCommand
from memoryadmin.sandbox import CannotRun


class Command(ReportingCommand):
    help = "Run cases with memory on and off, in a throwaway tenant of a running server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("cases", help="a TOML or JSON file, or `traps` for the shipped suite")
        super().add_arguments(parser)
        self.add_report(parser, "--json", "JSON")
        self.add_report(parser, "--html", "HTML")

        add = parser.add_argument_group(
            "the agent; with none, recalled facts are judged"
        ).add_argument
        add("--command", type=command, help="reads JSON on stdin, and prints its answer")
        add("--endpoint", help="an OpenAI-compatible base URL; its key is MEMORYADMIN_AGENT_KEY")
        add("--model", help="the model at that endpoint")
        add("--max-tokens", type=int, default=1000, help="of the model's answer (1000)")
        add("--timeout", type=float, default=120, help="seconds for one answer (120)")

        add = parser.add_argument_group("thresholds; missing one exits with 1").add_argument
        add("--min-history", type=share, help="share of history tasks that pass with memory")
        add("--max-worse", type=int, help="tasks that pass without memory and fail with it")
        add("--max-traps", type=int, default=0, help="stale, out-of-scope or malicious facts (0)")
        add("--max-added-tokens", type=float, help="mean tokens that memory adds to a prompt")

    def handle(self, **options: Any) -> None:
        path = cases.SHIPPED if options["cases"] == "traps" else Path(options["cases"])
        try:
            agent = _agent(options)
            suite = cases.load(path, for_agent=agent is not None)
            results = []
            for result in running.run(suite, options["url"] or public_url(""), agent):
                results.append(result)
                if self.stderr.isatty():
                    self.stderr.write(f"{len(results)}/{len(suite.cases)}", str, ending="\r")
        except CannotRun as error:
            raise CommandError(str(error), returncode=COULD_NOT_RUN) from None

        summary = Summary.of(results)
        thresholds = Thresholds(**{field.name: options[field.name] for field in fields(Thresholds)})
        report = Report(
            agent.name if agent else None, results, summary, [*thresholds.missed(summary)]
        )
        self.report(
            report.as_text(),
            (options["json"], report.as_json()),
            (options["html"], report.as_html()),
        )
        if report.missed:
            raise CommandError(" ".join(report.missed), returncode=FAILED)


def command(line: str) -> list[str]:
    if not (words := shlex.split(line)):
        raise ArgumentTypeError("the command is empty")
    return words


def share(text: str) -> float:
    if not 0 <= (value := float(text)) <= 1:
        raise ArgumentTypeError("a share is from 0 to 1")
    return value


def _agent(options: dict[str, Any]) -> Agent | None:
    endpoint, model, timeout = options["endpoint"], options["model"], options["timeout"]
    if bool(endpoint) != bool(model) or (endpoint and options["command"]):
        raise CannotRun("Give --command, or --endpoint with --model, or none of them.")
    if endpoint:
        key = os.environ.get("MEMORYADMIN_AGENT_KEY", "")
        return ModelAgent(LanguageModel(model, endpoint, timeout, key), options["max_tokens"])
    return CommandAgent(options["command"], timeout) if options["command"] else None
