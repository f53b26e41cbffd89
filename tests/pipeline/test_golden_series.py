"""A year under method 1 gives the results, alerts and audit trail that release 0.1.0 gave."""

import json
from pathlib import Path

import numpy as np
import pytest
from golden import compact, differences
from scenario import Scenario

from dagster_bancada.core.synthetic.months import simulate_months

RELEASED = Path(__file__).parents[1] / "fixtures" / "method-1-year.json"
AUDIT_TRAIL = ("protocols", "plans", "rounds", "references", "results", "rows", "outbox/entries")


@pytest.mark.slow
def test_a_fall_and_a_recovery(bancada, tmp_path):
    aurocs, random = [0.87] * 6 + [0.7] * 3 + [0.87] * 3, np.random.default_rng(13)
    year = simulate_months(aurocs, random, rows=2000, customers=600, event_rate=0.1)
    scenario = Scenario(tmp_path, year, window_months=3, method=1)
    months = json.loads(bancada("run", scenario.config, "--json").out)
    store, released = tmp_path / "store" / "fraud", json.loads(RELEASED.read_text())
    assert differences(released["months"], compact(months)) == []
    stored = (file for folder in AUDIT_TRAIL for file in (store / folder).rglob("*.*"))
    assert sorted(file.relative_to(store).as_posix() for file in stored) == released["files"]
