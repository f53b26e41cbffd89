"""Dossiers to render: the eight populations, and a model's months built from fresh draws."""

import base64
import hashlib
import re
from datetime import UTC, datetime
from functools import cache
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from dagster_bancada.core import POPULATION_COLUMNS, compare_periods, population, validate
from dagster_bancada.core.checks.control import strength_for
from dagster_bancada.core.monitoring.alerts import derive_alerts
from dagster_bancada.core.monitoring.calendar import add_months
from dagster_bancada.core.monitoring.history import History
from dagster_bancada.core.monitoring.months import MonthResult, MonthRows, Reference, Window
from dagster_bancada.core.monitoring.rounds import Protocol, ProtocolVersion
from dagster_bancada.core.operating import Assumptions, operating_point
from dagster_bancada.pipeline.drift import placed_in
from dagster_bancada.reports import Dossier
from dagster_bancada.reports.canvas import Chart

ASSUMED = Assumptions(
    review_cost=12.5,
    review_efficacy=0.8,
    monthly_volume=1200,
    monthly_capacity=60,
    currency="BRL",
    cutoff=1.5,
    daily_cards=3,
    false_negative_cost="amount",
    false_positive_cost=12.5,
)
RECORDED = datetime(2026, 3, 4, 15, 30, tzinfo=UTC)
START = "2025-01"
# Sound for five months, then low for so long that the window alone looks steady again.
AUROCS = (0.92, 0.92, 0.92, 0.92, 0.92, 0.76, 0.76, 0.76)
WINDOW = 3
_DRAWN = {}


def draw_month(number):
    random, cases = np.random.default_rng(number), 1200
    outcome = (random.random(cases) < 0.06).astype(int)
    return pd.DataFrame(
        {
            "customer": [f"CUST{n:05}X" for n in random.integers(2500, size=cases)],
            "amount": random.lognormal(5, 0.8, cases).round(2),
            "outcome": outcome,
            "day": pd.Timestamp(add_months(START, number))
            + pd.to_timedelta(random.integers(28, size=cases), "D"),
            "score": strength_for(AUROCS[number]) * outcome + random.standard_normal(cases),
        }
    )


def window_frame(last):
    return pd.concat(map(draw_month, range(max(last - WINDOW + 1, 0), last + 1)))


def window_rows(last):
    months = (add_months(START, n) for n in range(max(last - WINDOW + 1, 0), last + 1))
    return [MonthRows(month=m, fingerprint=hashlib.sha256(m.encode()).hexdigest()) for m in months]


@cache
def judged(number):
    result = validate(window_frame(number), POPULATION_COLUMNS, declared_by="risk-team", cutoff=1.5)
    compared = compare_periods(window_frame(WINDOW - 1), draw_month(number), POPULATION_COLUMNS)
    rows, frozen = window_rows(number), window_rows(WINDOW - 1)
    reference = Reference(
        first=frozen[0].month,
        last=frozen[-1].month,
        model_version=None,
        pinned=False,
        rows=frozen,
        cases=compared.earlier.cases,
        events=compared.earlier.events,
        auroc=judged(WINDOW - 1).result.auroc if number >= WINDOW else result.auroc,
    )
    return MonthResult(
        model="card_fraud",
        month=rows[-1].month,
        number=1,
        result=result,
        month_refused=False,
        provisional=False,
        model_version=None,
        window=Window(first=rows[0].month, last=rows[-1].month, rows=rows),
        alone=compared.later,
        placed=[placed_in(rows[-1].month, draw_month(number), POPULATION_COLUMNS)],
        reference=reference if number >= WINDOW else None,
        reference_gate=compared if number >= WINDOW else None,
        protocol=Protocol(
            policy=result.policy, seed=result.seed, columns=result.columns, window_months=WINDOW
        ),
        protocol_version=1,
        round=1,
        cutoff=1.5,
        stamp=hashlib.sha256(bytes(number)).hexdigest(),
        package_version="0.1.0",
        recorded_at=RECORDED,
    )


class Make:
    rows = staticmethod(draw_month)

    @staticmethod
    def sample(frame, columns=POPULATION_COLUMNS, assumed=ASSUMED, **settings):
        return Dossier(
            result=validate(frame, columns, **{"declared_by": "risk-team"} | settings),
            operating=operating_point(frame, columns, assumed),
            title="scores.csv",
            package_version="0.1.0",
        )

    @staticmethod
    @cache
    def population(name):
        return Make.sample(population(name))

    @staticmethod
    @cache
    def operating(number):
        return operating_point(window_frame(number), POPULATION_COLUMNS, ASSUMED)

    @staticmethod
    def month(number, /, **changes):
        month = judged(number).model_copy(update=changes)
        history = [*map(judged, range(number)), month]
        first = ProtocolVersion(
            number=1,
            protocol=month.protocol,
            planned_tests=("prevalence",),
            amendment=None,
            recorded_at=RECORDED,
        )
        return Dossier(
            result=month.result,
            operating=Make.operating(number),
            title="card_fraud",
            month=month,
            history=history,
            alerts=derive_alerts(History(history), start=START),
            versions=[first],
            round=month.round,
            package_version="0.1.0",
        )


class Page(HTMLParser):
    """A page as a reader meets it: its text, its elements and its charts' own text."""

    def __init__(self, html):
        super().__init__()
        self.html, self.elements, self._texts = html, [], []
        self.feed(re.sub(r"<style>.*?</style>", "", html, flags=re.DOTALL))
        self.text = re.sub(r"[ \n]+", " ", "".join(self._texts))

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self._texts.append(" " if tag in ("td", "th", "li", "p", "div", "dd", "br") else "")

    def handle_data(self, data):
        self._texts.append(data)

    def all(self, name):
        return [attrs for tag, attrs in self.elements if tag == name]

    @property
    def charts(self):
        return [base64.b64decode(img["src"].split(",")[1]).decode() for img in self.all("img")]

    def between(self, first, last):
        return Page(self.html.split(first, 1)[1].split(">", 1)[1].split(last, 1)[0])

    @property
    def banner(self):
        return self.between('<article class="banner', "</article>").text.strip()

    def section(self, name):
        return self.between(f'<section id="{name}"', "</section>").text


@pytest.fixture(scope="session")
def make():
    return Make


@pytest.fixture(scope="session")
def read():
    return Page


@pytest.fixture
def charts_drawn_once(monkeypatch):
    """Drawing is most of a render's time, and many tests vary only the text around a chart."""
    draw = Chart.data_uri.func

    def remembered(chart):
        key = (chart.title, chart.description, chart.size)
        if key not in _DRAWN:
            _DRAWN[key] = draw(chart)
        return _DRAWN[key]

    monkeypatch.setattr(Chart, "data_uri", property(remembered))
