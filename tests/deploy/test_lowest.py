"""A month on the lowest version of each package that pyproject.toml allows."""

import json
import os
import re
import tomllib
from pathlib import Path

import boto3
import numpy as np
import pytest
import yaml
from deltalake import write_deltalake
from packaging.requirements import Requirement
from packaging.version import Version

from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months

from .image import REPOSITORY
from .processes import run

LOCK = REPOSITORY / "requirements" / "lowest.txt"


def test_the_lock_holds_each_declared_lower_bound():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    extras = [each for extra in project["optional-dependencies"].values() for each in extra]
    locked = dict(re.findall(r"^([\w.-]+)==(\S+)", LOCK.read_text(), re.MULTILINE))
    for needed in map(Requirement, [*project["dependencies"], *extras]):
        (lowest,) = [each.version for each in needed.specifier if each.operator == ">="]
        assert Version(locked[needed.name]) == Version(lowest), "Run make lock."


@pytest.fixture(scope="module")
def lowest(scratch, image):
    """The folder of an environment's programs. The package is built from the image's sources."""
    uv, venv = Path(image.environment["VIRTUAL_ENV"]) / "bin" / "uv", scratch / "lowest"
    run([uv, "venv", "--quiet", "--python", uv.with_name("python"), venv])
    install = [uv, "pip", "install", "--quiet", "--python", venv / "bin" / "python"]
    run([*install, "-r", LOCK, image.workdir / "source"])
    return venv / "bin"


@pytest.fixture
def command(lowest, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return lambda program, *given: run([lowest / program, *given], cwd=tmp_path, env=environment)


def test_a_month_runs_from_s3_to_its_report_and_its_alert(command, s3, receiver, tmp_path):
    rows = simulate_months([0.9, 0.55], np.random.default_rng(0))
    bucket = boto3.client("s3")
    bucket.put_object(Bucket="results", Key="lowest/in/part-0.parquet", Body=rows.to_parquet())
    settings = {
        "name": "lowest",
        "data": "s3://results/lowest/in",
        "columns": SIMULATED_COLUMNS.model_dump(exclude_defaults=True),
        "start": "2025-01",
        "end": "2025-02",
        "window_months": 2,
        "no_selection_bias_declared_by": "tests",
        "storage": "s3://results/lowest/out",
        "alerts": receiver.url("lowest"),
        "languages": ["en", "pt"],
    }
    (tmp_path / "model.yaml").write_text(yaml.safe_dump(settings))
    (month,) = json.loads(command("bancada", "run", "model.yaml", "--from", "2025-02", "--json"))
    assert (month["cases"], month["standing"]["state"]) == (len(rows), "degradation")
    assert "lowest.2025-02.degradation.1.warning" in receiver.ids("lowest", "lowest")
    assert bucket.head_object(Bucket="results", Key="lowest/out/lowest/reports/index.html")
    assert "matches" in command("bancada", "verify", "model.yaml")


def test_text_and_delta_are_read_with_their_accents_composed(command, tmp_path):
    rows = simulate_months([0.9], np.random.default_rng(0), rows=2)
    rows = rows.assign(customer=["Jose\N{COMBINING ACUTE ACCENT}", "José"])
    rows.to_csv(tmp_path / "rows.csv", sep=";", decimal=",", index=False)
    write_deltalake(tmp_path / "delta", rows)
    script = (
        "from dagster_bancada.io.reading import read_table\n"
        "for path in ('rows.csv', 'delta'):\n"
        "    print(ascii(read_table(path, {'customer': 'id'}).frame['customer'].tolist()))"
    )
    assert command("python", "-c", script).splitlines() == [ascii(["José"] * 2)] * 2
