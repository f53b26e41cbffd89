"""NannyML on the series of the alert studies, which are drawn again from the same streams."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from scipy import special

from dagster_bancada.core.inference.estimate import stream
from dagster_bancada.core.monitoring.calendar import month_of

from . import alerts
from .alerts import DECAY, DEGRADED, DELAYED, POPULATIONS, SERIES, SLIDE, STABLE
from .series import Raised, Series, matures_on, month_number, share_of_months
from .trials import ROOT_SEED, Random, averages, scaled

NANNYML = Path(__file__).parents[1] / ".venv-nannyml" / "bin" / "python"


def measure(scale: float = 1) -> dict[str, Any]:
    count = scaled(SERIES, scale)
    figures: dict[str, Any] = {}
    for name, bursts in POPULATIONS.items():
        step = _raised(partial(alerts.step_series, bursts), f"step {name}", count, "realized")
        slide = _raised(partial(alerts.slide_series, bursts), f"slide {name}", count, "realized")
        figures[name] = {
            "step": averages([_shares(each) for each in step]),
            "slide": alerts.slide_delays([_month_of_slide(each) for each in slide]),
        }
    # The estimate reads no young label, so review would change nothing.
    for name in ("640 events", "64 events"):
        for kind in ("realized", "estimated"):
            raised = _raised(DELAYED[name], f"early {name}", count, kind)
            trials = [_shares(each) | {"days": _days(each)} for each in raised]
            figures[f"{name}, {kind}"] = alerts.with_quartiles(trials)
    return figures


def _shares(raised: Sequence[Raised]) -> dict[str, float]:
    return {
        "stable": share_of_months(raised, STABLE),
        "degraded": share_of_months(raised, DEGRADED),
    }


def _month_of_slide(raised: Sequence[Raised]) -> int:
    months = {each.month for each in raised}
    first = alerts.REFERENCE_MONTHS
    return alerts.first_alert(month_number(first + n) in months for n in range(len(SLIDE)))


def _days(raised: Sequence[Raised]) -> int:
    return alerts.days_to_first([each.day for each in raised if each.month >= month_of(DECAY)])


def _raised(
    draw: Callable[[Random], Series], study: str, count: int, kind: str
) -> list[list[Raised]]:
    """The realized figure waits for mature labels. The estimate comes the day after its week."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            frame = draw(stream(ROOT_SEED, study, number)).frame
            # NannyML asks for a probability. This keeps the order, and so the AUROC.
            frame = frame.assign(score=special.expit(frame["score"]))
            frame[["day", "score", "outcome"]].to_parquet(Path(folder) / f"{number}.parquet")
        script = Path(__file__).with_name("nannyml_alerts.py")
        ends = json.loads(subprocess.check_output([NANNYML, script, folder, STABLE[0], kind]))

    def alert(end: date) -> Raised:
        day = matures_on(month_of(end)) if kind == "realized" else end + timedelta(days=1)
        return Raised(kind, month_of(end), day)

    return [[alert(date.fromisoformat(end)) for end in ends[str(n)]] for n in range(count)]
