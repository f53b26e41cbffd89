"""Scored transactions with segments, in which one segment or the mix can be made to change."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..checks.control import strength_for
from ..estimators.arrays import Codes

CHANNELS = ("app", "phone", "store", "web")
SEGMENT_SIZES = {"region": 8, "merchant_type": 12}


def with_segments(
    frame: pd.DataFrame, random: np.random.Generator, shares: Mapping[str, float] | None = None
) -> pd.DataFrame:
    """Add `channel`, `region` and `merchant_type` to simulated months: 24 segments in all.

    A customer keeps one value of each for a month, so a burst of events falls in one segment.
    `shares` gives the channels' shares of the customers, which are equal by default.
    """
    month = frame["day"].to_numpy().astype("datetime64[M]").astype(np.int64)
    visit = pd.factorize(frame["customer"].to_numpy() * (month.max() + 1) + month)[0]
    visits = visit.max() + 1
    chances = shares and [shares[channel] for channel in CHANNELS]
    added: dict[str, tuple[Sequence[str], Codes]] = {
        "channel": (CHANNELS, random.choice(len(CHANNELS), visits, p=chances or None))
    }
    for name, size in SEGMENT_SIZES.items():
        values = tuple(f"{name[0]}{number:02}" for number in range(1, size + 1))
        added[name] = (values, random.integers(size, size=visits))
    return frame.assign(
        **{
            name: pd.array(values, "string[pyarrow]").take(codes[visit])
            for name, (values, codes) in added.items()
        }
    )


def with_auroc(frame: pd.DataFrame, where: pd.Series, was: float, now: float) -> pd.DataFrame:
    """Move the scores of the events in `where`, so that their AUROC goes from `was` to `now`."""
    moved = (strength_for(now) - strength_for(was)) * where.to_numpy(np.bool_) * frame["outcome"]
    return frame.assign(score=frame["score"] + moved)
