"""Where to set the cut-off, and what it is worth. Start reading at `point.py` and `advice.py`."""

from .advice import Advice, missed_events
from .assumptions import Assumptions
from .records import OperatingPoint
from .tables import (
    average_precision,
    best_threshold,
    capture,
    card_precision,
    expected_cost,
    operating_point,
    threshold_table,
    weighted_loss,
)

__all__ = [
    "Advice",
    "Assumptions",
    "OperatingPoint",
    "average_precision",
    "best_threshold",
    "capture",
    "card_precision",
    "expected_cost",
    "missed_events",
    "operating_point",
    "threshold_table",
    "weighted_loss",
]
