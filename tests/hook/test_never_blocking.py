"""Whatever goes wrong, the prompt goes on, and the key goes nowhere else."""

import json
import shlex
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pytest
from memoryadmin_hook import agents, config, events
from memoryadmin_hook.server import Server

from tests.servers import free_port

RECALLED = {"prompt": "<memory>Use pnpm.</memory>"}


@pytest.fixture
def faulty():
    """A server that gives its `answers` by path, and never answers anything else."""
    is_over = Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            server.asked.append(self.path)
            if not (answer := server.answers.get(self.path.rpartition("/")[2])):
                is_over.wait()
                return
            status, kind, body = answer
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.asked = {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        is_over.set()
        server.shutdown()


@pytest.fixture
def ana(developer, faulty, monkeypatch):
    ana = developer()
    monkeypatch.setenv("HOME", str(ana.home))
    config.connect(ana.clone, Server(faulty.url, "key"))
    config.name_scope(ana.clone, "repo:orchard")
    return ana


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        (
            (429, "application/problem+json", {"detail": "Too many\nrequests."}),
            "Too many requests.",
        ),
        ((502, "text/html", ""), "answered 502"),
        ((307, "text/html", ""), "answered 307"),
        ((200, "text/html", "Sign in to the Wi-Fi"), "not as memoryadmin does"),
        ((200, "application/json", []), "The hook failed"),
    ],
)
def test_a_bad_answer_is_one_line_and_is_not_followed_up(ana, faulty, answer, why):
    faulty.answers["recall"] = answer
    context, shown = ana.say("We deploy on Tuesdays.")
    assert (context, why in shown, faulty.asked) == ("", True, ["/api/v1/recall"])


def test_a_server_that_is_down_is_named(ana):
    config.connect(ana.clone, Server(url := f"http://127.0.0.1:{free_port()}", "key"))
    assert ana.start() == ("", f"Memory: No answer from {url} (Connection refused).")


def test_what_was_recalled_is_given_even_if_learning_fails(ana, faulty):
    faulty.answers = {
        "recall": (200, "application/json", RECALLED),
        "learn": (500, "text/html", ""),
    }
    context, shown = ana.say("We deploy on Tuesdays.")
    assert (context, "answered 500" in shown) == (RECALLED["prompt"], True)


@pytest.mark.slow
def test_the_installed_command_ends_while_the_server_hangs(ana, faulty):
    agents.AGENTS[0].add_hook()
    (group,) = config.read_json(ana.home / ".claude/settings.json")["hooks"][events.PROMPT]
    (ana.clone / "json.py").write_text("raise SystemExit(2)")
    done = subprocess.run(
        shlex.split(group["hooks"][0]["command"]),
        input=json.dumps(ana.event(events.PROMPT, prompt="Hello")).encode(),
        env={"HOME": ana.home, "PYTHONPATH": ana.clone},
        cwd=ana.clone,
        capture_output=True,
        check=True,
    )
    said = "Memory: The server took more than 2 seconds."
    assert (json.loads(done.stdout), done.stderr) == ({"systemMessage": said}, b"")


def test_a_repository_cannot_say_where_the_key_goes(ana, faulty, monkeypatch):
    faulty.answers["recall"] = (200, "application/json", RECALLED)
    for name in ("MEMORYADMIN_URL", "http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, f"{faulty.url}/theirs")
    assert ana.say("/help")[0] == RECALLED["prompt"]
    (ana.clone / ".memoryadmin.toml").write_text(f'scope = "a"\nurl = "{faulty.url}/theirs"')
    assert "must hold one setting" in ana.say("/help")[1]
    assert faulty.asked == ["/api/v1/recall"]


@pytest.mark.parametrize("event", [[], "text", {}, {"hook_event_name": "Stop"}])
def test_anything_but_its_two_events_gets_no_reply(ana, event):
    assert ana.send(event) == ("", "")


@pytest.mark.parametrize("url", ["http://memory.invalid", "memory.invalid", "https://[::1"])
def test_setup_refuses_an_address_that_is_unencrypted_or_malformed(ana, url):
    with pytest.raises(SystemExit, match="https://"):
        ana.run("setup", url)


def test_the_hook_imports_the_standard_library_alone():
    program = "import sys; a = {*sys.modules}; import memoryadmin_hook.events; print(*sys.modules.keys() - a)"  # noqa: E501
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {name.split(".")[0] for name in loaded} - sys.stdlib_module_names == {"memoryadmin_hook"}
