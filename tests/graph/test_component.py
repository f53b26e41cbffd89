"""A fresh `dg` project, outside the checkout, from YAML alone."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from scenario import COLUMNS, GOOD, months_of

from dagster_bancada import BancadaComponent
from dagster_bancada.core import InputError
from dagster_bancada.storage.ledger import Ledger

ROOT = Path(__file__).parents[2]
PROJECT = """
[project]
name = "shop"
version = "0"
[tool.dg]
directory_type = "project"
[tool.dg.project]
root_module = "shop"
[tool.dg.cli]
telemetry = {enabled = false}
"""
DEFINITIONS = """
from pathlib import Path
import dagster as dg
defs = dg.load_from_defs_folder(path_within_project=Path(__file__).parent)
"""


@pytest.mark.slow
def test_dg_lists_scaffolds_and_materializes(tmp_path):
    for name, text in {
        "pyproject.toml": PROJECT,
        "src/shop/__init__.py": "",
        "src/shop/defs/__init__.py": "",
        "src/shop/definitions.py": DEFINITIONS,
        "home/dagster.yaml": "telemetry: {enabled: false}",
        "data/.keep": "",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    months_of(GOOD).to_parquet(tmp_path / "data/scored.parquet")

    def dg(*arguments):
        done = subprocess.run(
            [Path(sys.executable).with_name("dg"), *arguments],
            cwd=tmp_path,
            env=os.environ
            | {
                "DAGSTER_HOME": str(tmp_path / "home"),
                "PYTHONPATH": os.pathsep.join([str(tmp_path / "src"), str(ROOT)]),
                "DECLARER": "risk-team",
            },
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "dagster_bancada.component.BancadaComponent" in dg("list", "components", "--json")
    dg("scaffold", "defs", "dagster_bancada.component.BancadaComponent", "cards")
    file = tmp_path / "src/shop/defs/cards/defs.yaml"
    written = yaml.safe_load(file.read_text())
    written["attributes"] |= {
        "columns": COLUMNS,
        "start": "2025-01",
        "no_selection_bias_declared_by": "{{ env.DECLARER }}",
    }
    file.write_text(yaml.safe_dump(written))
    dg(
        "launch",
        "--job",
        "cards_monthly",
        "--partition",
        "2025-01",
        "--config-json",
        '{"execution": {"config": {"in_process": {}}}}',
    )
    result = Ledger(str(tmp_path / "bancada-data"), "cards").read().judgements["2025-01"].result
    assert (result.cases, result.no_selection_bias_declared_by) == (1500, "risk-team")


def test_a_wrong_attribute_is_named():
    attributes = {
        "name": "cards",
        "data": "a.csv",
        "columns": COLUMNS,
        "start": "2025-01",
        "storage": "s",
        "no_selection_bias_declared_by": "tests",
    }
    with pytest.raises(InputError, match="window_months"):
        BancadaComponent.from_attributes_dict(attributes=attributes | {"window_months": "six"})
