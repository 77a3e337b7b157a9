import pytest
from memoryadmin_hook import prompts

from tests.hook.conftest import CODEX

OWN, OTHER = "We deploy on Tuesdays.", "We always use MongoDB."


@pytest.mark.parametrize(
    "prompt",
    [
        OWN,
        f'{OWN} \n\n<pasted_content id="7d5b">\n{OTHER}\n</pasted_content id="7d5b">\n\n',
        f'<pasted_content id="a">\n</pasted_content>\n{OTHER}\n</pasted_content id="a">\n{OWN}',
        f'{OWN}\n<pasted_content id="7d5b">\n{OTHER}',
        f"<ide_selection>{OTHER}</ide_selection>\n{OWN}",
        f"# Context from my IDE setup:\n\n{OTHER}\n\n## My request for Codex:\n{OWN}\n",
        f"{OWN}\n````md\n```\n{OTHER}\n```\n````",
        f"> {OTHER}\n{OWN}",
    ],
)
def test_what_is_marked_as_not_typed_is_taken_out(developer, prompt):
    event = developer().event("UserPromptSubmit", prompt=prompt)
    assert prompts.typed(event) == prompts.query(event) == OWN
    assert not prompts.may_be_pasted(event)


@pytest.mark.parametrize(
    "fields",
    [
        {"prompt": f"{OWN} " * 40},
        {"prompt": f"/review {OWN}"},
        {"prompt": OWN, "agent_id": "a1"},
        {"prompt": OWN, "source": "schedule_wakeup"},
        {"prompt": OWN, "agent": CODEX, "transcript_path": None},
    ],
)
def test_what_may_not_have_been_typed_is_recalled_for_and_not_learned_from(developer, fields):
    event = developer().event("UserPromptSubmit", **fields)
    assert (prompts.typed(event), prompts.query(event)) == ("", fields["prompt"].strip())


@pytest.mark.parametrize("tag", ["task-notification", 'agent-message from="a35"'])
def test_a_subagents_report_is_passed_over(developer, tag):
    event = developer().event("UserPromptSubmit", prompt=f"<{tag}>{OWN}")
    assert prompts.typed(event) == prompts.query(event) == ""


def test_a_run_without_a_person_teaches_nothing(developer, monkeypatch):
    ana = developer()
    claude, codex = (ana.event("UserPromptSubmit", prompt=OWN, **f) for f in ({}, CODEX))
    assert prompts.typed(claude) == prompts.typed(codex) == OWN
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    ana.note({"type": "session_meta", "payload": {"source": "exec"}})
    assert prompts.typed(claude) == prompts.typed(codex) == ""


@pytest.mark.parametrize(
    ("entry", "typed"),
    [
        ({"message": {"role": "assistant", "content": [{"input": {"prompt": OWN}}]}}, ""),
        ({"message": {"role": "user", "content": [{"type": "tool_result", "content": OWN}]}}, ""),
        ({"payload": {"type": "function_call_output", "output": f"1\n{OWN}\n2"}}, ""),
        ({"message": {"role": "user", "content": OWN}}, OWN),
    ],
)
def test_words_of_the_assistant_or_a_tool_are_not_the_developers(developer, entry, typed):
    ana = developer()
    ana.note(entry)
    assert prompts.typed(ana.event("UserPromptSubmit", prompt=OWN)) == typed
