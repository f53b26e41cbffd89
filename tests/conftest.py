import os
import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

os.environ["GX_ANALYTICS_ENABLED"] = "false"
os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"

CHROMIUM = shutil.which("chromium")
OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data folder is not beside the checkout")
    return folder


@pytest.fixture
def bancada(capsys, monkeypatch, tmp_path):
    """The command's own entry point, in this process and in a temporary folder."""
    from dagster_bancada.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("DAGSTER_HOME", raising=False)

    def call(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["bancada", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=ending.value.code, out=out, err=err)

    return call


@pytest.fixture(scope="session")
def decayed_store(tmp_path_factory):
    from decayed import TODAY, Decayed

    scenario = Decayed(tmp_path_factory.mktemp("decayed"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dagster_bancada.pipeline.model.now", lambda: TODAY)
        scenario.judge(1, 2, 3, whole=True)
        scenario.deliver()
    return scenario.folder / "store"


@pytest.fixture
def decayed(decayed_store, tmp_path, monkeypatch):
    """A model whose score fell in March. Its clock stands at `now`, which a test may move."""
    from decayed import TODAY, Decayed

    scenario = Decayed(tmp_path)
    scenario.now = TODAY
    monkeypatch.setattr("dagster_bancada.pipeline.model.now", lambda: scenario.now)
    shutil.copytree(decayed_store, tmp_path / "store")
    return scenario


@pytest.fixture(scope="module")
def tab():
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--no-first-run", *OFFLINE.split()]
        )
        page = browser.new_page()
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda request: request.abort())
        yield page
        browser.close()
