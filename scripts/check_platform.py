"""Stop with a plain message where the pinned packages have no wheels, before pip's resolver does.

The Makefile runs this with whatever Python it was given, so it keeps to old syntax.
"""

import platform
import sys

SUPPORTED = """\
memoryadmin needs CPython 3.11 to 3.14, on Linux with glibc 2.28 or later (x86-64 or ARM64), or on
macOS 14 or later with Apple silicon. To choose another Python: make demo PYTHON=python3.13
On another system, use Linux in a container, a virtual machine or WSL."""


def unsupported():
    """What rules this machine out, or nothing."""
    python, version = platform.python_implementation(), platform.python_version()
    system, machine = platform.system(), platform.machine()
    if python != "CPython" or not (3, 11) <= _release(version) <= (3, 14):
        return f"{python} {version}"
    if system == "Linux" and machine in ("x86_64", "aarch64"):
        library, release = platform.libc_ver()
        if library != "glibc":
            return "Linux without glibc"
        return f"glibc {release}" if _release(release) < (2, 28) else ""
    if system == "Darwin":
        release = platform.mac_ver()[0]
        if machine != "arm64":
            return "An Intel Mac, or a Python built for one,"
        return f"macOS {release}" if _release(release) < (14,) else ""
    return f"{system} on {machine}"


def _release(version):
    return tuple(int(number) for number in version.split(".")[:2])


if __name__ == "__main__":
    found = unsupported()
    if found:
        sys.exit(f"{found} is not supported.\n{SUPPORTED}")
