"""The code location, and the image as it comes: its example model, in process, on a folder."""

import json
import runpy
from pathlib import Path

import pytest

from dagster_bancada.errors import InputError

from .image import DEPLOY
from .processes import run

EXAMPLE = (DEPLOY / "models" / "example.yaml").read_text()


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("BANCADA_MODELS", str(tmp_path))
    monkeypatch.setenv("BANCADA_STORAGE", str(tmp_path / "results"))
    monkeypatch.delenv("BANCADA_EXECUTOR", raising=False)

    def load(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        return runpy.run_path(str(DEPLOY / "location.py"))["defs"]()

    return load


def test_every_yaml_file_is_a_model_that_runs_in_process_by_default(load):
    other = EXAMPLE.replace("name: example", "name: other")
    definitions = load({"a.yaml": EXAMPLE, "b.yml": other, "notes.txt": "not a model"})
    for job in ("example_monthly", "other_monthly"):
        assert definitions.resolve_job_def(job).executor_def.name == "in_process"


def test_an_empty_folder_is_refused(load):
    with pytest.raises(InputError, match="holds no YAML file"):
        load({})


def test_a_misspelt_executor_is_refused(load, monkeypatch):
    monkeypatch.setenv("BANCADA_EXECUTOR", "cellery")
    with pytest.raises(InputError, match="in_process or celery"):
        load({"a.yaml": EXAMPLE})


def test_the_image_holds_compiled_bytecode(image):
    (packages,) = Path(image.environment["VIRTUAL_ENV"]).glob("lib/*/site-packages")
    # Modules that the build itself never imports.
    assert list(packages.glob("great_expectations/__pycache__/__init__.*.pyc"))
    assert list(packages.glob("dagster_bancada/cli/__pycache__/demo.*.pyc"))


def test_the_example_runs_as_it_comes(image, tmp_path):
    (tmp_path / "dagster.yaml").write_text("telemetry: {enabled: false}\n")
    variables = {"DAGSTER_HOME": str(tmp_path), "BANCADA_STORAGE": str(tmp_path / "results")}
    options = {"cwd": image.workdir, "env": image.environment | variables}
    job = ["-f", "location.py", "-j", "example_monthly"]
    month = json.dumps({"dagster/partition": "2025-01"})
    run(["dagster", "job", "execute", *job, "--tags", month], **options)
    history = json.loads(run(["bancada", "history", "models/example.yaml", "--json"], **options))
    assert [result["result"]["verdict"] for result in history["results"]] == ["certified"]
    assert (tmp_path / "results/example/reports/2025-01/executive.en.html").is_file()
