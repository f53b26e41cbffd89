"""Eighteen months of a simulated payments business, in which something happens in the fourteenth.

Unlike the calm months of `months.py`, a story has weekdays, paydays, growth, a December peak,
repeat victims, fraud rings that no column names, a true AUROC that wanders, and late labels.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ...errors import InputError
from ..checks.control import strength_for
from ..columns import Columns
from ..estimators.arrays import Flags, Floats
from ..monitoring.calendar import add_months, bounds

STORY_COLUMNS = Columns(
    score="score",
    outcome="fraud",
    amount="amount",
    group="customer",
    date="paid_at",
    outcome_at="known_at",
    model_version="version",
    segments=("channel", "bin"),
)
STORY_INPUTS = ("device_risk", "velocity", "merchant_risk")
MONTHS, MONTHS_BEFORE = 18, 13

_CHANNELS = np.array(["web", "app", "store", "phone", "abroad"])
_WEB, _APP, _ABROAD = 0, 1, 4
_RISK_OF_CHANNEL = np.array([0.12, 0.0, -0.18, 0.08, 0.25])
_BINS = np.array([str(410_000 + 7_331 * number) for number in range(20)])
_TRAFFIC_OF_WEEKDAY = np.array([0.95, 1, 1, 1.05, 1.25, 1.1, 0.65])
_REVIEWED_FROM = 2.3


@dataclass(frozen=True)
class Business:
    """What may differ between one simulated business and another."""

    cases: int = 15_000
    frauds: int = 300
    """Both are those of the first month."""
    auroc: float = 0.9
    ring_share: float = 0.35
    ring_size: float = 20
    ring_days: int = 14
    """A ring lasts from two days up to this many."""
    label_delay: float = 25
    """The median days to a chargeback. A case that scores high is reviewed within days."""
    start: str = "2024-01"


class Story(NamedTuple):
    frame: pd.DataFrame
    """The cases, with `STORY_COLUMNS` and `STORY_INPUTS`."""
    onset: date


class _Cases:
    """A business's cases before they are scored. Each method is one thing that can happen."""

    def __init__(self, business: Business, random: np.random.Generator) -> None:
        self.business, self.random = business, random
        first, end = (bounds(add_months(business.start, n))[0] for n in (0, MONTHS))
        self.days = pd.date_range(first, end, inclusive="left")
        self.onset = (bounds(add_months(business.start, MONTHS_BEFORE))[0] - first).days
        self.onset += int(random.integers(10))
        self.declined: tuple[float, float] | None = None
        self.has_broken_input = False
        victims = self._crimes(1 - business.ring_share, size=1.7, longest=3, is_ring=False)
        rings = self._crimes(business.ring_share, business.ring_size, business.ring_days, True)
        rows = pd.concat([self._purchases(), victims, rings], ignore_index=True)
        rows = rows[rows["day"].between(0, len(self.days) - 1)]
        # The true strength wanders from one month to the next.
        knots = np.arange(0, len(self.days) + 30, 30)
        wander = np.interp(rows["day"], knots, random.normal(0, 0.06, len(knots)))
        self.rows = self._dressed(rows, rows["fraud"] * (strength_for(business.auroc) + wander))

    def _purchases(self) -> pd.DataFrame:
        days, random, customers = self.days, self.random, self.business.cases // 2
        is_peak = np.asarray(days.month == 12)
        traffic = _TRAFFIC_OF_WEEKDAY[days.day_of_week] * (1 + 0.9 * is_peak)
        traffic *= np.where(np.isin(days.day, (5, 20)), 1.15, 1)
        traffic *= np.exp(0.18 * np.arange(len(days)) / 365 + random.normal(0, 0.08, len(days)))
        day = np.repeat(np.arange(len(days)), random.poisson(traffic * self.business.cases / 30.4))
        tone = random.normal(0, 0.04, len(days)) + 0.08 * (days.day_of_week >= 5) + 0.1 * is_peak
        customer = random.integers(customers, size=len(day))
        habit = random.normal(0, 0.3, customers)[customer]
        cells = {"day": day, "customer": customer, "style": tone[day] + habit, "noise": 0.91**0.5}
        return pd.DataFrame(cells | {"fraud": 0})

    def _crimes(self, share: float, size: float, longest: int, is_ring: bool) -> pd.DataFrame:
        """The frauds of one crime share half of their variance. A ring has many victims."""
        random, span = self.random, len(self.days) + longest
        crimes = random.poisson(self.business.frauds * share / size * span / 30.4)
        mean = (size - 1) * (random.gamma(2.5, 0.4, crimes) if is_ring else np.ones(crimes))
        crime = np.repeat(np.arange(crimes), 1 + random.poisson(mean))
        began, lasted = random.integers(span, size=crimes), random.integers(2, longest + 1, crimes)
        victim = random.integers(self.business.cases // 2, size=max(len(crime), crimes))
        cells = {
            "day": began[crime] - longest + random.integers(lasted[crime]),
            "customer": victim[: len(crime)] if is_ring else victim[crime],
            "style": random.normal(0, 0.5**0.5, crimes)[crime],
        }
        return pd.DataFrame(cells | {"noise": 0.5**0.5, "fraud": 1})

    def _dressed(self, rows: pd.DataFrame, lead: pd.Series | float) -> pd.DataFrame:
        random, popularity = self.random, 1 / np.arange(2, len(_BINS) + 2)
        return rows.assign(
            lead=lead,
            channel=random.choice(4, len(rows), p=[0.4, 0.3, 0.2, 0.1]),
            bin=random.choice(len(_BINS), len(rows), p=popularity / popularity.sum()),
            amount=random.lognormal(4, 1.4, len(rows)),
            is_new=False,
        )

    def _some(self, share: float, days_after: int = 0) -> Flags:
        is_late: Flags = self.rows["day"].to_numpy() >= self.onset + days_after
        return is_late & (self.random.random(len(is_late)) < share)

    def _weaken(self, among: Flags, auroc: float = 0.5) -> None:
        self.rows.loc[among, "lead"] *= strength_for(auroc) / strength_for(self.business.auroc)

    def decay(self) -> None:
        self._weaken(self._some(2 / 7))

    def fade(self) -> None:
        self._weaken(self._some(1), 0.94)

    def blind_the_app(self) -> None:
        self._weaken(self._some(1) & (self.rows["channel"] == _APP))

    def hide_the_largest(self) -> None:
        self._weaken(self._some(1) & (self.rows["amount"].rank(pct=True) > 0.93))

    def halve(self, days_after: int = 0) -> None:
        self.rows = self.rows[~(self._some(0.55, days_after) & (self.rows["fraud"] == 1))]

    def roll_out(self) -> None:
        self.rows["is_new"] = self._some(0.3) | self._some(1, days_after=60)

    def roll_out_badly(self) -> None:
        self.rows["is_new"] = is_new = self._some(0.3)
        self._weaken(is_new, 0.5 + (self.business.auroc - 0.5) * 0.625)

    def open_a_market(self) -> None:
        more = self.rows[self._some(0.3)]
        more = self._dressed(more, more["lead"]).assign(channel=_ABROAD)
        more["customer"] += self.business.cases
        self.rows = pd.concat([self.rows, more], ignore_index=True)

    def attack(self, *, caught: bool, days_after: int = 0) -> None:
        """Cards of three issuers are tested: ten months' worth of tiny frauds in three days."""
        size, first, random = 10 * self.business.frauds, self.onset + days_after, self.random
        cells = {"day": first + random.integers(3, size=size), "fraud": 1, "style": 0.0}
        cells |= {"noise": 1.0, "customer": (first + 1) * 10**6 + np.arange(size)}
        tests = self._dressed(pd.DataFrame(cells), 4.0 if caught else 0.0).assign(
            channel=_WEB, bin=random.integers(4, 7, size), amount=random.uniform(0.5, 3, size)
        )
        self.rows = pd.concat([self.rows, tests[tests["day"] < len(self.days)]], ignore_index=True)

    def attack_monthly(self) -> None:
        for days_after in range(5, len(self.days) - self.onset - 3, 30):
            self.attack(caught=True, days_after=days_after)

    def decline_more(self) -> None:
        self.declined = 0.003, 0.015

    def break_an_input(self) -> None:
        self.has_broken_input = True

    def scored(self) -> pd.DataFrame:
        rows, random = self.rows, self.random
        is_late, is_new = self._some(1), rows["is_new"].to_numpy()
        signal = (rows["lead"] + rows["style"]).to_numpy() + _RISK_OF_CHANNEL[rows["channel"]]
        noise = rows["noise"].to_numpy() * random.standard_normal((len(STORY_INPUTS), len(rows)))
        inputs = signal / len(STORY_INPUTS) ** 0.5 + noise
        if self.has_broken_input:
            inputs[1, is_late & (rows["channel"] == _APP)] = np.nan
        # The model takes a blank for a low value.
        risk: Floats = np.nan_to_num(inputs, nan=-1.5).sum(axis=0) / len(STORY_INPUTS) ** 0.5
        fraud = rows["fraud"].to_numpy(np.float64)
        if self.declined:
            before, after = np.quantile(risk, 1 - np.array(self.declined))
            fraud[risk > np.where(is_late, after, before)] = np.nan
        chargeback = np.minimum(self.business.label_delay * random.lognormal(0, 0.6, len(rows)), 89)
        wait = np.where(risk > _REVIEWED_FROM, random.exponential(2, len(rows)), chargeback)
        paid = self.days[rows["day"]] + pd.to_timedelta(
            random.integers(86_400, size=len(rows)), "s"
        )
        cells = {
            "paid_at": paid,
            "customer": rows["customer"].to_numpy(),
            "channel": _CHANNELS[rows["channel"]],
            "bin": _BINS[rows["bin"]],
            "amount": rows["amount"].to_numpy().round(2),
            **dict(zip(STORY_INPUTS, inputs.round(3), strict=True)),
            "version": np.where(is_new, "v2", "v1"),
            "score": special.expit(np.where(is_new, 0.7 * risk - 1, 1.25 * risk - 4)).round(6),
            "fraud": fraud,
            "known_at": (paid + pd.to_timedelta((wait * 86_400).round(), "s")).where(fraud == 1),
        }
        return pd.DataFrame(cells).sort_values("paid_at", ignore_index=True)


class Plot(NamedTuple):
    turns: tuple[Callable[[_Cases], None], ...] = ()
    is_worse: bool = False
    """True if the score is worse from the onset on."""
    auroc: float | None = None


STORIES = {
    "quiet": Plot(),
    "quiet_strong": Plot(auroc=0.98),
    "caught_attack": Plot((lambda cases: cases.attack(caught=True),)),
    "missed_attack": Plot((lambda cases: cases.attack(caught=False),)),
    "fraud_halves": Plot((_Cases.halve,)),
    "more_declines": Plot((_Cases.decline_more,)),
    "new_market": Plot((_Cases.open_a_market,)),
    "rollout": Plot((_Cases.roll_out,)),
    "decay": Plot((_Cases.decay,), is_worse=True),
    "strong_decay": Plot((_Cases.fade,), is_worse=True, auroc=0.98),
    "channel_blind": Plot((_Cases.blind_the_app,), is_worse=True),
    "big_tickets": Plot((_Cases.hide_the_largest,), is_worse=True),
    "decay_under_attacks": Plot((_Cases.decay, _Cases.attack_monthly), is_worse=True),
    "decay_after_halving": Plot((lambda cases: cases.halve(-90), _Cases.decay), is_worse=True),
    "bad_rollout": Plot((_Cases.roll_out_badly,), is_worse=True),
    "broken_input": Plot((_Cases.break_an_input,), is_worse=True),
}


def simulate_story(
    name: str, random: np.random.Generator, business: Business | None = None
) -> Story:
    """Simulate one history of one of `STORIES`.

    Examples
    --------
    >>> story = simulate_story("decay", np.random.default_rng(0), Business(cases=900, frauds=30))
    >>> f"{story.onset:%Y-%m}", story.frame["paid_at"].dt.to_period("M").nunique()
    ('2025-02', 18)
    """
    if name not in STORIES:
        raise InputError(f"There is no story {name!r}. Choose from: {', '.join(STORIES)}.")
    plot, business = STORIES[name], business or Business()
    cases = _Cases(replace(business, auroc=plot.auroc or business.auroc), random)
    for turn in plot.turns:
        turn(cases)
    return Story(cases.scored(), cases.days[cases.onset].date())
