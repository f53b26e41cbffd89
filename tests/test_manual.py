"""The manual's examples run as written, and its links and settings exist."""

import re
import shlex
import sys
from pathlib import Path

import pytest
import yaml

from dagster_bancada import ModelSettings
from dagster_bancada.cli import main
from dagster_bancada.core import Columns, Policy, population

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC_FILE = "handbook_scored.parquet"
SLOW = re.compile(f"{PUBLIC_FILE}|^bancada demo", re.M)


def blocks(page, *languages):
    return re.findall(
        rf"^```({'|'.join(languages)})\n(.*?)^```", page.read_text("utf-8"), re.S | re.M
    )


def commands(text):
    lines = (shlex.split(line, comments=True) for line in text.replace("\\\n", " ").splitlines())
    return [words for words in lines if words[:1] == ["bancada"]]


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(p, marks=pytest.mark.slow if SLOW.search(p.read_text("utf-8")) else ())
        for p in PAGES
        if any(kind == "python" or commands(text) for kind, text in blocks(p, "python", "sh"))
    ],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delenv("DAGSTER_HOME", raising=False)
    one_month = population("high").assign(day=lambda rows: rows.day.dt.strftime("2025-01-%d"))
    one_month.rename(columns={"outcome": "is_fraud", "customer": "customer_id"}).to_csv(
        "scored.csv", index=False
    )
    names = {}
    for language, text in blocks(page, "python", "sh"):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
            continue
        for words in commands(text):
            if PUBLIC_FILE in words:
                Path(PUBLIC_FILE).symlink_to(request.getfixturevalue("public_data") / PUBLIC_FILE)
            monkeypatch.setattr(sys, "argv", words)
            with pytest.raises(SystemExit) as ending:
                main()
            assert ending.value.code in ((0, 1) if words[1] == "validate" else (0,))


def test_yaml_examples_are_valid_settings(monkeypatch):
    monkeypatch.setenv("BANCADA_STORAGE", "results")
    examples = [yaml.safe_load(text) for page in PAGES for _, text in blocks(page, "yaml")]
    whole = next(example for example in examples if "name" in example)
    whole["columns"]["case_id"] = "id"
    for example in examples:
        assert ModelSettings.model_validate(whole | example).name


def test_every_setting_is_in_the_manual():
    manual = " ".join(page.read_text("utf-8") for page in PAGES)
    settings = [name for kind in (ModelSettings, Columns, Policy) for name in kind.model_fields]
    assert [name for name in settings if f"`{name}" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles
            ]
