"""How often the diagnosis names the right segment and cause, and what it costs in time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from sklearn.metrics import roc_auc_score

from dagster_bancada.core.checks.control import strength_for
from dagster_bancada.core.diagnosis import Diagnosis, Period, diagnose
from dagster_bancada.core.operating import Assumptions
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months
from dagster_bancada.core.synthetic.segments import SEGMENT_SIZES, with_auroc, with_segments
from dagster_bancada.io.parsing import parse_table

from .timing import compared, in_turns
from .trials import ROOT_SEED, Random, averages, run_trials, scaled

TRIALS = 400
AUROC, EVENT_RATE, REFERENCE_MONTHS = 0.85, 0.016, 6
SEGMENTS = ("channel", *SEGMENT_SIZES)
COLUMNS = SIMULATED_COLUMNS.model_copy(update={"segments": SEGMENTS, "case_id": None})
CUTOFF = 2.0
# One channel's blindness takes this much off the total, so the fall everywhere is as large.
FALLEN = AUROC - (AUROC - 0.5) / 4
# For the change of mix, a channel that was always hard grows. The AUROC goes from 0.87 to 0.77.
HARD, EASY = 0.65, 0.9
MIX_BEFORE = {"app": 0.1, "phone": 0.3, "store": 0.3, "web": 0.3}
MIX_AFTER = {"app": 0.52, "phone": 0.16, "store": 0.16, "web": 0.16}
# Events a month, whether they come in bursts, and one in how many non-events is kept.
POPULATIONS = {
    "64 independent": (64, False, 1),
    "64 bursts": (64, True, 1),
    "200 independent": (200, False, 1),
    "200 bursts": (200, True, 1),
    "200 bursts, thinned": (200, True, 20),
}


def _months(events: int, bursts: bool, random: Random) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = round(events / EVENT_RATE)
    frame = simulate_months(
        [AUROC] * (REFERENCE_MONTHS + 1), random, bursts=bursts, rows=rows, customers=rows // 3
    )
    return frame[:-rows], frame[-rows:]


def _period(frame: pd.DataFrame, keep_one_in: int, random: Random, **more: Any) -> Period:
    columns = COLUMNS
    if keep_one_in > 1:
        kept = frame[(frame["outcome"] == 1) | (random.random(len(frame)) < 1 / keep_one_in)]
        frame = kept.assign(weight=np.where(kept["outcome"] == 1, 1, keep_one_in))
        columns = COLUMNS.model_copy(update={"weight": "weight"})
    return Period.of(parse_table(frame, columns.kinds()).frame, columns, **more)


def _uneven(frame: pd.DataFrame, shares: dict[str, float], random: Random) -> pd.DataFrame:
    frame = with_segments(frame, random, shares)
    app = frame["channel"] == "app"
    return with_auroc(with_auroc(frame, app, AUROC, HARD), ~app, AUROC, EASY)


def _names_the_app(found: Diagnosis) -> bool:
    return [(s.column, s.value) for s in found.named[:1]] == [("channel", "app")]


def trial(events: int, bursts: bool, keep_one_in: int, random: Random) -> dict[str, float]:
    """Judge one month in each way that it could have gone, against one reference."""
    reference, month = _months(events, bursts, random)
    last = reference["customer"][-len(month) :].astype("string")
    period = partial(_period, keep_one_in=keep_one_in, random=random)

    def against(frame: pd.DataFrame) -> Callable[[pd.DataFrame], Diagnosis]:
        earlier, assumed = period(frame), Assumptions(cutoff=CUTOFF)
        later = partial(period, groups_before=last, months=1)
        return lambda month: diagnose(earlier, later(month), assumptions=assumed)

    even, month = against(with_segments(reference, random)), with_segments(month, random)
    uneven = against(_uneven(reference, MIX_BEFORE, random))
    app, everywhere = month["channel"] == "app", month["outcome"] >= 0
    top = month["score"].quantile(0.92)
    stable = even(month)
    blind = even(with_auroc(month, app, AUROC, 0.5))
    fallen = even(with_auroc(month, everywhere, AUROC, FALLEN))
    risen = even(
        month.assign(score=month["score"].mask(app & (month["outcome"] == 0), month["score"] + 1.5))
    )
    squeezed = even(
        month.assign(score=np.minimum(month["score"], top + (month["score"] - top) / 99))
    )
    mixed = uneven(_uneven(month, MIX_AFTER, random))
    decayed = uneven(with_auroc(_uneven(month, MIX_BEFORE, random), everywhere, AUROC, FALLEN))
    recall = stable.cutoff.recall.later
    true_recall = special.ndtr(strength_for(AUROC) - CUTOFF)
    return {
        "blind.right_one_first": _names_the_app(blind),
        "blind.wrong_one_first": bool(blind.named) and not _names_the_app(blind),
        "blind.called_blind": bool(blind.blind),
        "blind.called_spread": blind.where == "spread",
        "blind.called_mix": blind.cause == "mix",
        "non_events_rise.right_one_first": _names_the_app(risen),
        "everywhere.any_named": bool(fallen.named),
        "everywhere.called_spread": fallen.where == "spread",
        "everywhere.called_decay": fallen.cause in ("within", "both"),
        "everywhere_uneven.any_named": bool(decayed.named),
        "everywhere_uneven.called_mix": decayed.cause == "mix",
        "stable.any_named": bool(stable.named),
        "stable.called_blind": bool(stable.blind),
        "stable.cutoff_shift": bool(stable.cutoff.shifts),
        "stable.recall_covered": not (recall.is_above(true_recall) or recall.is_below(true_recall)),
        "mix.called_mix": mixed.cause == "mix",
        "mix.called_decay": mixed.cause in ("within", "both"),
        "squeezed.cutoff_shift": bool(squeezed.cutoff.shifts),
    }


def measure(scale: float = 1) -> dict[str, Any]:
    count = scaled(TRIALS, scale)
    return {
        name: averages(run_trials(partial(trial, *population), f"diagnosis {name}", count))
        for name, population in POPULATIONS.items()
    }


def measure_speed(scale: float = 1) -> dict[str, Any]:
    """Time a whole diagnosis of prepared periods, for each column that it splits by."""
    random = np.random.default_rng(ROOT_SEED)
    reference, month = _months(scaled(3200, scale), True, random)
    frame = with_segments(pd.concat([reference, month]), random)
    terminal = (10_000 * random.random(len(frame)) ** 3).astype(int)  # A few are busy.
    frame["terminal"] = pd.array(terminal, "string[pyarrow]")
    sides, figures = (frame[: len(reference)], frame[len(reference) :]), {"rows": len(frame)}
    last, assumed = (
        reference["customer"][-len(month) :].astype("string"),
        Assumptions(cutoff=CUTOFF),
    )
    bare = {"amount": None, "date": None}
    cases = {
        "24 segments, amount and new groups": {},
        "channel alone": bare | {"segments": ("channel",)},
        "10,000 terminals alone": bare | {"segments": ("terminal",)},
    }
    for name, mapped in cases.items():
        roles = COLUMNS.model_copy(update=mapped)
        before, month = (parse_table(side, roles.kinds()).frame for side in sides)
        periods = Period.of(before, roles), Period.of(month, roles, groups_before=last, months=1)

        def work(periods: tuple[Period, Period] = periods) -> Diagnosis:
            earlier, later = (Period.joined([each]) for each in periods)
            return diagnose(earlier, later, assumptions=assumed)

        columns = len(work().splits)
        yardstick = partial(roc_auc_score, frame["outcome"], frame["score"])
        times = in_turns({"diagnosis": work, "sklearn": yardstick}, repeats=5)
        ratio = compared(times["diagnosis"], times["sklearn"], times=1 / columns)
        figures[name] = {"columns": columns, "calls_for_each_column": ratio}
    return figures
