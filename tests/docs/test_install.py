"""The quick start, with both packages installed away from the checkout."""

import shutil
import sys

import httpx
import pytest

from tests.docs.samples import ROOT, on_path, page, run
from tests.servers import Server

pytestmark = pytest.mark.install

UV = [sys.executable, "-m", "uv"]


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    copy = tmp_path_factory.mktemp("repository")
    listed = run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        run([*git, *arguments], cwd=copy)
    return copy


def wheels(repository, folder):
    for project in (repository, repository / "client"):
        run([*UV, "build", "--out-dir", folder, project])
    return next(folder.glob("memoryadmin-*.whl")), next(folder.glob("memoryadmin_client-*.whl"))


def git_urls(repository, folder):
    url = f"git+{repository.as_uri()}"
    return url, f"{url}#subdirectory=client"


def install(package, folder):
    run([*UV, "venv", "--python", sys.executable, folder])
    run([*UV, "pip", "install", "--python", folder, package], cwd=folder)
    return folder / "bin"


@pytest.mark.parametrize("packages", [wheels, git_urls])
def test_the_quick_start_runs_from_installed_packages(packages, repository, tmp_path, monkeypatch):
    server_package, client_package = packages(repository, tmp_path / "dist")
    server_bin = install(server_package, tmp_path / "server")
    client_bin = install(client_package, tmp_path / "client")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.chdir(tmp_path)

    installed = run([*UV, "pip", "freeze", "--python", client_bin / "python"])
    assert "django" not in installed.lower()
    assert list(client_bin.parent.rglob("memoryadmin_client/py.typed"))
    assert "setup" in run([client_bin / "memoryadmin-hook", "--help"])

    server = Server(tmp_path / "home")
    server.program = [server_bin / "memoryadmin"]
    with server:
        environment = on_path(server.environment, client_bin, server_bin)
        page("docs/quickstart.md").run(server.url, environment, tmp_path)
        for path in ("/api/v1/docs", "/static/css/base.css"):
            assert httpx.get(server.url + path).is_success, path
        assert httpx.get(server.url, follow_redirects=True).is_success
