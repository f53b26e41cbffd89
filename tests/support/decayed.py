"""A model whose score fell in March, judged once and copied for each test."""

from datetime import UTC, datetime

import numpy as np
from scenario import COLUMNS, GOOD, Scenario, months_of

from dagster_bancada.core.checks.control import strength_for

TODAY = datetime(2026, 3, 1, tzinfo=UTC)
HOSTILE = '=HYPERLINK("x") <img src=x onerror=alert(1)> *{by}* <!channel>'


def with_levels(*aurocs, versions=None):
    frame = months_of(*[GOOD] * 7).iloc[: 1500 * len(aurocs)].copy()
    lost = np.repeat([strength_for(GOOD) - strength_for(auroc) for auroc in aurocs], 1500)
    frame["score"] -= frame.outcome * lost
    return frame.assign(version=np.repeat(list(versions or "a" * len(aurocs)), 1500))


class Decayed(Scenario):
    def __init__(self, folder):
        columns = COLUMNS | {"model_version": "version"}
        super().__init__(folder, with_levels(0.9, 0.9, 0.75), columns=columns)

    def go_on(self, *aurocs, versions=None):
        """Add months after March, and judge them."""
        versions = versions and f"aaa{versions}"
        self.save(with_levels(0.9, 0.9, 0.75, *aurocs, versions=versions))
        self.change(end=f"2025-{3 + len(aurocs):02}")
        self.judge(*range(len(self.timeline.judgements) + 1, 4 + len(aurocs)))
