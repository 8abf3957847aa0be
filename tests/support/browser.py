"""Start `cpfill edit` and Chromium, for the editor's tests and its benchmark."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from playwright.sync_api import sync_playwright

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
# These flags disable Chromium's network requests at start-up.
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def launch_chromium() -> Iterator[object]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def start_editor_process(
    directory: Path, *arguments: object
) -> Iterator[tuple[subprocess.Popen, str]]:
    """Yield the `cpfill edit` process and its URL. Snapshots are stored in `directory`."""
    command = [sys.executable, "-m", "cpfill", "edit", "--no-browser", *map(str, arguments)]
    environment = os.environ | {"XDG_STATE_HOME": str(directory / ".state")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=directory, env=environment, **pipes) as process:
        try:
            if not (address := process.stdout.readline().strip()):
                raise RuntimeError(process.stderr.read())
            yield process, address
        finally:
            process.terminate()
