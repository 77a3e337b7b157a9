import platform
import runpy

import pytest

from tests.servers import MANAGE

LINUX = {
    "python_implementation": "CPython",
    "python_version": "3.11.2",
    "system": "Linux",
    "machine": "x86_64",
    "libc_ver": ("glibc", "2.28"),
}
MAC = {"system": "Darwin", "machine": "arm64", "mac_ver": ("14.0",)}


def check(monkeypatch, machine):
    for name, answer in (LINUX | machine).items():
        monkeypatch.setattr(platform, name, lambda answer=answer: answer)
    try:
        runpy.run_path(str(MANAGE.parent / "scripts/check_platform.py"), run_name="__main__")
    except SystemExit as refusal:
        return refusal.code
    return None


@pytest.mark.parametrize("machine", [{}, {"python_version": "3.14.1"}, {"machine": "aarch64"}, MAC])
def test_a_supported_machine_passes(monkeypatch, machine):
    assert check(monkeypatch, machine) is None


@pytest.mark.parametrize(
    ("machine", "named"),
    [
        ({"python_version": "3.9.6"}, "CPython 3.9.6"),
        ({"python_version": "3.15.0rc1"}, "CPython 3.15"),
        ({"python_implementation": "PyPy"}, "PyPy"),
        ({"libc_ver": ("", "")}, "Linux without glibc"),
        ({"libc_ver": ("glibc", "2.17")}, "glibc 2.17"),
        ({"machine": "armv7l"}, "Linux on armv7l"),
        (MAC | {"machine": "x86_64"}, "An Intel Mac"),
        (MAC | {"mac_ver": ("13.6.1",)}, "macOS 13"),
        ({"system": "Windows", "machine": "AMD64"}, "Windows"),
    ],
)
def test_any_other_is_told_what_is_wrong_and_what_works(monkeypatch, machine, named):
    message = check(monkeypatch, machine)
    assert message.startswith(named)
    assert "3.11 to 3.14" in message
