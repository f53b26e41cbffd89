"""The daily watch on rough days: how soon it names a broken input, how often it is wrong, and
what it costs. NannyML's daily drift runs on the same histories."""

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from dagster_bancada.core import Columns
from dagster_bancada.core.inference.estimate import stream
from dagster_bancada.core.monitoring.days import Days
from dagster_bancada.core.monitoring.watch import Shift, run_watch
from dagster_bancada.core.synthetic.stories import STORY_INPUTS, simulate_story

from .peer import NANNYML
from .public_data import PUBLIC_DATA
from .timing import compared, in_turns
from .trials import ROOT_SEED, Random, average, run_trials, scaled

COLUMNS = Columns(
    score="score",
    outcome="fraud",
    date="paid_at",
    model_version="version",
    segments=("channel", "country", "product"),
)
SOUND = ("quiet", "new_market", "rollout")
BREAKS = ("blank", "stuck", "times 100")
_SOUND_HISTORIES, _BROKEN_HISTORIES, _PEER_HISTORIES = 15, 30, 6
_SLOPE = 1.25  # Of the first version's logit on the sum of its inputs, as in the stories.
_HOLIDAYS = (101, 212, 213, 329, 501, 907, 1115, 1224, 1225)  # The month, then the day.
_DAYS_BEFORE, _DAYS_AFTER, _PEER_REFERENCE, _PEER_SOUND = 70, 14, 90, 120


def rough(rows: pd.DataFrame, random: Random) -> tuple[pd.DataFrame, list[str]]:
    """Add holidays, paydays, 20 segments and 17 inputs, each with moods of its own."""
    when = rows["paid_at"].dt
    holiday = (when.month * 100 + when.day).isin(_HOLIDAYS)
    payday = when.day.isin([5, 20])
    copies = np.where(holiday, 0.4, np.where(payday, 1.6, 1)) + random.random(len(rows))
    rows = rows.assign(mood=0.25 * holiday - 0.15 * payday)
    rows = rows.loc[rows.index.repeat(copies.astype(int))].reset_index(drop=True)
    count, when = len(rows), rows["paid_at"].dt
    day = (rows["paid_at"] - rows["paid_at"].min().normalize()).dt.days.to_numpy()

    def daily(deviation: float) -> np.ndarray:
        return random.normal(0, deviation, day[-1] + 1)[day]

    def category(values: int) -> np.ndarray:
        shares = 1 / np.arange(1, values + 1)
        drawn = random.random(count) ** np.exp(daily(0.1))
        return np.searchsorted(np.cumsum(shares / shares.sum())[:-1], drawn)

    def named(codes: np.ndarray) -> pd.Categorical:
        return pd.Categorical.from_codes(codes, [f"c{n}" for n in range(codes.max() + 1)])

    def blanked(share: Any) -> np.ndarray:
        return np.where(random.random(count) < share, np.nan, random.normal(size=count))

    country, product = category(12), category(8)
    mood = rows.pop("mood") + random.normal(0, 0.2, 12)[country]
    mood += random.normal(0, 0.08, (day[-1] + 1, 8))[day, product]
    more = {
        "amount": rows["amount"] * np.exp(daily(0.1) + 0.5 * when.day.isin([5, 20])),
        "balance": random.lognormal(6, 2, count) * random.choice([-1, 1, 1, 1], count),
        "account_age": random.exponential(300 + day).round(),
        "tries": random.poisson(0.3 * np.exp(daily(0.2))),
        "orders": random.poisson(4 * np.exp(daily(0.1))),
        "refunds": random.lognormal(3, 1, count) * (random.random(count) < 0.1),
        "is_new": random.random(count) < 0.15 * np.exp(daily(0.2)),
        "is_foreign": country > 0,
        "is_weekend": when.day_of_week > 4,
        "hour": when.hour,
        "bureau": blanked(0.2 * np.exp(daily(0.15))),
        "distance": blanked(0.01 * np.exp(daily(0.5))),
        "typing_speed": blanked(np.where(rows["channel"] == "store", 1, 0.05)),
        "merchant_type": named(category(40)),
        "mail_domain": named(category(500)),
        "card_brand": named(category(4)),
        "device": named(random.integers(5000, size=count)),
    }
    slope = np.where(rows["version"] == "v1", _SLOPE, 0.7)
    score = expit(logit(rows["score"].clip(1e-6, 1 - 1e-6)) + slope * mood)
    rows = rows.assign(**more, score=score, country=named(country), product=named(product))
    return rows, [*STORY_INPUTS, *more]


def watch(
    rows: pd.DataFrame,
    inputs: Sequence[str],
    start: date,
    today: date,
    stored: Mapping[str, Days] | None = None,
    columns: Columns = COLUMNS,
) -> tuple[dict[str, Days], list[Shift]]:
    """The rows are in order of time. The cut-off flags 2% of the first ones."""
    cutoff = rows[columns.score][:5_000].quantile(0.98).round(4)
    return run_watch(
        lambda *span: rows[slice(*rows[columns.date].searchsorted(list(map(pd.Timestamp, span))))],
        stored or {},
        [],
        columns=columns,
        inputs=inputs,
        time_zone="UTC",
        cutoff_of=lambda frame: np.full(len(frame), cutoff),
        start=start,
        end=None,
        today=today,
    )


def _span(rows: pd.DataFrame, column: str = "paid_at") -> tuple[date, date]:
    return rows[column].min().date(), rows[column].max().date() + timedelta(1)


def _opened(shifts: Sequence[Shift]) -> list[Shift]:
    return [shift for shift in shifts if not shift.worsened and shift.until is None]


def false_shifts(story: str, random: Random) -> float:
    rows, inputs = rough(simulate_story(story, random).frame, random)
    start, today = _span(rows)
    return len(_opened(watch(rows, inputs, start, today)[1])) * 365 / (today - start).days


def broken_histories(random: Random) -> tuple[dict[str, pd.DataFrame], list[str], date]:
    """The story `broken_input`, and the same days with the input stuck or multiplied instead."""
    rows, onset = simulate_story("broken_input", random)
    onset = pd.Timestamp(onset)
    days = (rows["paid_at"] - onset).dt.days
    rows = rows[days.between(-_PEER_REFERENCE - _PEER_SOUND, _DAYS_AFTER - 1)]
    rows, inputs = rough(rows, random)
    blank, sound = rows["velocity"].isna(), rows["velocity"].dropna()
    values = {"stuck": sound.mean(), "times 100": 100 * random.choice(sound, len(rows))}
    broken = {"blank": rows}
    for kind, value in values.items():
        # The story's model took a blank for -1.5.
        change = np.where(blank, _SLOPE * (value + 1.5) / 3**0.5, 0)
        score = expit(logit(rows["score"]) + change)
        broken[kind] = rows.assign(velocity=rows["velocity"].mask(blank, value), score=score)
    return broken, inputs, onset.date()


def days_to_name(random: Random) -> dict[str, dict[str, int]]:
    """A break that is not named in two weeks counts as named on the day after."""
    broken, inputs, onset = broken_histories(random)
    start, today = onset - timedelta(_DAYS_BEFORE), onset + timedelta(_DAYS_AFTER)
    stored = watch(broken["blank"], inputs, start, onset)[0]
    figures = {}
    for kind, rows in broken.items():
        shifts = watch(rows, inputs, start, today, stored)[1]
        named = [
            (shift.noticed_on - onset).days
            for shift in shifts
            if "“velocity”" in (first := shift.findings[0].text()) and "channel is app." in first
        ]
        figures[kind] = {"days": min(named, default=_DAYS_AFTER + 1), "states": len(shifts)}
    return figures


def _delays(days: Sequence[int]) -> dict[str, float]:
    missed = sum(each > _DAYS_AFTER for each in days)
    return {"median": median(days), "most": max(days), "missed": missed, "trials": len(days)}


def measure(scale: float = 1) -> dict[str, Any]:
    count = scaled(_SOUND_HISTORIES, scale)
    false = {s: run_trials(partial(false_shifts, s), f"watch {s}", count) for s in SOUND}
    trials = run_trials(days_to_name, "watch breaks", scaled(_BROKEN_HISTORIES, scale))
    return {
        "false shifts a year": average([rate for each in false.values() for rate in each]),
        "by story": {story: average(each) for story, each in false.items()},
        "days to name": {kind: _delays([t[kind]["days"] for t in trials]) for kind in BREAKS},
        "alerts a break": {kind: average([t[kind]["states"] for t in trials]) for kind in BREAKS},
        "public data": _public_shifts() if PUBLIC_DATA.is_dir() else "skipped",
    }


def _public_shifts() -> dict[str, int]:
    book = pd.read_parquet(PUBLIC_DATA / "handbook_scored.parquet")
    loans = pd.read_csv(PUBLIC_DATA / "lendingclub_2007_2011.csv", parse_dates=["issue_date"])
    cases = [(book, "tx_datetime", name, "tx_amount", ()) for name in ("score_logreg", "score_rf")]
    cases.append((loans, "issue_date", "score_sub_grade", "amount", ("state",)))
    found = {}
    for rows, day, score, amount, segments in cases:
        columns = Columns(score=score, outcome="unused", date=day, segments=segments)
        shifts = watch(rows.sort_values(day), [amount], *_span(rows, day), columns=columns)[1]
        found[score] = len(shifts)
    return found


def measure_peer(scale: float = 1) -> dict[str, Any]:
    """Consecutive days on which any input alerts count as one incident."""
    count = scaled(_PEER_HISTORIES, scale)
    trials = [_peer_trial(stream(ROOT_SEED, "watch breaks", number)) for number in range(count)]
    return {
        calculator: {
            "false incidents a year": average([t[calculator]["incidents"] for t in trials]),
            "days to name": {k: _delays([t[calculator][k] for t in trials]) for k in BREAKS},
        }
        for calculator in trials[0]
    }


def _peer_trial(random: Random) -> dict[str, dict[str, Any]]:
    broken, inputs, onset = broken_histories(random)
    days = (broken["blank"]["paid_at"] - pd.Timestamp(onset)).dt.days
    tables = {kind: rows[days >= 0] for kind, rows in broken.items()}
    tables["reference"] = broken["blank"][days < -_PEER_SOUND]
    tables["sound"] = broken["blank"][days.between(-_PEER_SOUND, -1)]
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in tables.items():
            table = rows[inputs].assign(day=rows["paid_at"]).reset_index(drop=True)
            table.to_parquet(Path(folder) / f"{name}.parquet")
        script = Path(__file__).with_name("nannyml_watch.py")
        alerts = json.loads(subprocess.check_output([NANNYML, script, folder]))
    figures: dict[str, dict[str, Any]] = {}
    for calculator, found in alerts.items():
        false = {date.fromisoformat(day) for day, _ in found["sound"]}
        incidents = sum(day - timedelta(1) not in false for day in false)
        figures[calculator] = {"incidents": incidents * 365 / _PEER_SOUND}
        for kind in BREAKS:
            named = [date.fromisoformat(day) for day, name in found[kind] if name == "velocity"]
            figures[calculator][kind] = (min(named) - onset).days + 1 if named else _DAYS_AFTER + 1
    return figures


def measure_speed(scale: float = 1) -> dict[str, Any]:
    """Each figure is in calls of `roc_auc_score`: on one day's rows, and on the history's."""
    random, count = np.random.default_rng(0), round(1_000_000 * scale)
    first, today = date(2025, 1, 1), date(2025, 4, 1)
    earlier = np.repeat(np.arange(88), 2_000)
    day = np.r_[earlier, np.repeat([88, 89], count)]
    sizes = {"channel": 4, "country": 12, "product": 8} | {f"kind{n}": 50 for n in range(20)}
    words = pd.array([f"value {n}" for n in range(50)], "string[pyarrow]")
    text = {name: words.take(random.integers(n, size=len(day))) for name, n in sizes.items()}
    numbers = {f"number{n}": random.standard_normal(len(day), np.float32) for n in range(80)}
    roles = {"score": random.random(len(day)), "fraud": random.random(len(day)) < 0.01}
    when = pd.Timestamp(first) + pd.to_timedelta(day, "D")
    rows = pd.DataFrame(text | numbers | roles | {"paid_at": when, "version": "v1"}, copy=False)
    inputs = [*numbers, *list(text)[3:]]
    stored = watch(rows, inputs, first, today - timedelta(1))[0]
    past = simulate_story("decay", random).frame
    by_channel = COLUMNS.model_copy(update={"segments": ("channel",)})
    works = {
        "day": lambda: watch(rows, inputs, first, today, stored),
        "day's auroc": lambda: roc_auc_score(rows["fraud"][-count:], rows["score"][-count:]),
        "history": lambda: watch(past, STORY_INPUTS, *_span(past), columns=by_channel),
        "history's auroc": lambda: roc_auc_score(past["fraud"], past["score"]),
    }
    times = in_turns(works, 3)
    return {
        name: compared(times[name], times[f"{name}'s auroc"]) for name in ("day", "history")
    } | {"bytes in a month's file": len(stored["2025-03"].model_dump_json())}
