"""A model whose labels arrive late, and whose score falls on the first of April."""

from datetime import UTC, datetime

import numpy as np
from scenario import COLUMNS, Scenario

from dagster_bancada.core.synthetic.months import simulate_months, with_label_delays

TIMED = COLUMNS | {"outcome_at": "known"}
SETTINGS = {"columns": TIMED, "label_maturity_days": 30, "window_months": 2, "mode": "exploratory"}


def late_labels(*aurocs, start="2025-01", seed=0, **delays):
    random = np.random.default_rng(seed)
    rows = simulate_months(aurocs, random, start=start, rows=1500, customers=500, event_rate=0.15)
    return with_label_delays(rows, random, **{"median_days": 6} | delays)


def known_on(frame, day):
    """The export of that morning: no later case, and no label that is still to come."""
    past = frame[frame.day < day]
    to_come = past.known >= day
    return past.assign(outcome=past.outcome.mask(to_come, 0), known=past.known.mask(to_come))


class Young(Scenario):
    def __init__(self, folder, patch, frame=None, **settings):
        self.whole = late_labels(0.9, 0.9, 0.9, 0.7, 0.7) if frame is None else frame
        super().__init__(folder, **SETTINGS | settings)
        patch.setattr("dagster_bancada.pipeline.model.now", lambda: self.now)

    def move_to(self, day, frame=None):
        self.now = datetime.fromisoformat(day).replace(hour=7, tzinfo=UTC)
        self.save(known_on(self.whole if frame is None else frame, day))

    def look_on(self, day, frame=None):
        self.move_to(day, frame)
        self.do("early_warning")
        return self.model.history.looks[-1].look
