"""A model with every role mapped, whose score goes blind in the app on the first of May."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
from scenario import Scenario

from dagster_bancada.pipeline.model import Model
from dagster_bancada.pipeline.plan import daily, due, perform
from dagster_bancada.pipeline.watching import outlook
from dagster_bancada.reports import Dossier, Report, Subject, render_index, render_pack

CUTOFF = 1.5
ROLES = {"score": "score", "outcome": "outcome", "amount": "amount", "group": "customer"}
ROLES |= {"date": "day", "outcome_at": "known", "model_version": "version", "segments": ["channel"]}
SETTINGS = {
    "columns": ROLES,
    "inputs": ["velocity", "age"],
    "label_maturity_days": 30,
    "languages": ["en", "pt"],
    "operating": {"cutoff": CUTOFF, "currency": "BRL"},
}


def cases(blind_from="2025-05-01", channels=("web", "app", "store")):
    random, days = np.random.default_rng(0), pd.date_range("2025-01-01", "2025-08-31")
    size = 80 * len(days)
    frame = pd.DataFrame(
        {
            "day": days.repeat(80),
            "customer": [f"CUST{n:05}X" for n in random.integers(9000, size=size)],
            "channel": random.choice(channels, size),
            "amount": random.lognormal(5, 0.6, size).round(2),
            "outcome": (random.random(size) < 0.08).astype(int),
            "velocity": random.normal(size=size),
            "age": random.normal(size=size),
            "version": "v1",
        }
    )
    is_blind = (frame.channel == channels[1]) & (frame.day >= blind_from)
    frame["score"] = random.normal(size=size) + 2 * frame.outcome * ~is_blind
    frame["age"] += np.linspace(0, 1, size)
    wait = pd.to_timedelta(random.exponential(5, size).clip(0.1, 25), "D").round("s")
    return frame.assign(known=(frame.day + wait).where(frame.outcome == 1))


class Blinded(Scenario):
    def __init__(self, folder, frame=None, now=None, **settings):
        self.whole, self.now = cases() if frame is None else frame, now
        super().__init__(folder, **SETTINGS | settings)

    @property
    def model(self):
        return Model(self.settings, self.now, with_gx=False)

    def run_on(self, day):
        """Do all that is due on a morning, from that morning's export."""
        self.now = datetime.fromisoformat(day).replace(hour=7, tzinfo=UTC)
        past = self.whole[self.whole.day < day]
        to_come = past.known >= day
        self.save(
            past.assign(outcome=past.outcome.mask(to_come, 0), known=past.known.mask(to_come))
        )
        model = self.model
        for task in (*due(model), *daily(model)):
            perform(model, task)
        return self

    def dossier(self, month):
        model = self.model
        return Dossier.of_month(
            model.timeline, month, has_next=True, languages=["en", "pt"], days=model.ledger.days
        )

    def month_pages(self, month, language="en"):
        return [*Report(self.dossier(month), language).pages().values()]

    def dashboard(self, language="en"):
        model = self.model
        shown = {"assumptions": model.assumptions, "days": model.ledger.days}
        name, said = model.settings.name, outlook(model)
        return render_index(name, model.timeline, [language], outlook=said, **shown)["index.html"]

    def pack(self, first, last, language="en"):
        model = self.model
        subject = Subject(model.settings.name, model.timeline, model.assumptions, model.ledger.days)
        return render_pack([subject], first, last, model.now, language)
