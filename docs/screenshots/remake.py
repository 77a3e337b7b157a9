"""Remake the README's screenshots from a fresh demo: `.venv/bin/python docs/screenshots/remake.py`.

It needs the development dependencies, and Chromium on the PATH or named by CHROMIUM.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
ROLES = {"portal": "user", "review": "reviewer", "console": "admin", "compliance": "compliance"}


def main() -> None:
    sys.path.insert(0, str(HERE.parent.parent))
    from tests.servers import Server

    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if chromium is None:
        sys.exit("Chromium was not found. Install it, or name it in CHROMIUM.")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder) / "home", "--demo") as demo,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1280, "height": 860}, reduced_motion="reduce")
        for door, role in ROLES.items():
            reply = page.goto(f"{demo.url}/demo/as/{role}")
            if not (reply and reply.ok):
                sys.exit(f"The {door} did not open.\n{demo.log.read_text()}")
            page.screenshot(path=HERE / f"{door}.png")
            print(HERE / f"{door}.png")


if __name__ == "__main__":
    main()
