"""Take the pictures in docs/images from a fresh run of the demo. `make pictures` runs this."""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Error, Page, sync_playwright

IMAGES = Path(__file__).parent / "images"
BANCADA = [sys.executable, "-m", "dagster_bancada"]
OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder, port = Path(scratch), free_port()
        subprocess.run([*BANCADA, "demo", "--folder", scratch, "--port", str(port)], check=True)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--no-first-run", *OFFLINE.split()]
        )
        tab = browser.new_page(viewport={"width": 1100, "height": 1250})
        tab.route(
            lambda url: not url.startswith(("file:", "http://127.0.0.1:")), lambda r: r.abort()
        )
        of_dashboard(tab, folder / "history/card_fraud/reports")
        with subprocess.Popen([*BANCADA, "ui", str(folder / "card_fraud.yaml")]) as server:
            try:
                of_dagster(tab, port)
            finally:
                server.terminate()


def of_dashboard(tab: Page, reports: Path) -> None:
    tab.goto((reports / "index.html").as_uri())
    tab.screenshot(path=IMAGES / "dashboard.png")


def of_dagster(tab: Page, port: int) -> None:
    tab.set_viewport_size({"width": 1500, "height": 850})
    for _ in range(120):
        try:
            tab.goto(f"http://127.0.0.1:{port}/assets/card_fraud/standing?view=checks")
            break
        except Error:  # The server is still starting.
            time.sleep(1)
    tab.get_by_text("Latest execution").first.wait_for(timeout=120_000)
    tab.wait_for_timeout(8000)
    tab.screenshot(path=IMAGES / "dagster.png")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


if __name__ == "__main__":
    main()
