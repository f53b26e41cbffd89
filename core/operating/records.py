"""What an operating point holds: all that a report needs, and none of the rows.

Every `cutoff` is in the score's own units and direction. None stands for flagging nothing.
In a weighted sample every count is of real cases, except those of `OperatingPoint` itself.
"""

from ..policy import FIRST_METHOD, Method
from ..records import FORMAT_VERSION, Finding, Interval, Record, Volume
from .assumptions import Assumptions, Metric


class CaptureSlice(Record):
    """The riskiest `share` of the cases. Tied scores at its edge count pro rata."""

    share: float
    cases: float
    events: float
    event_share: Interval
    amount_share: Interval | None
    interval_only: bool
    """Too few events for the estimates to be quoted: show the intervals alone."""


class AveragePrecision(Record):
    """Average precision, beside the prevalence that a random ranking would reach."""

    average_precision: Interval
    prevalence: float
    multiple: Interval
    """Average precision over prevalence. Chance is 1."""


class Threshold(Record):
    """One row of the threshold table."""

    cutoff: float | None
    flagged: Volume
    flagged_share: float
    tp: Volume
    fp: Volume
    tn: Volume
    fn: Volume
    metrics: dict[Metric, float]
    amount_share: float | None
    """The share of the lost amount that lies in flagged events."""


class BestThreshold(Record):
    """The best threshold by one metric, and that metric's value there."""

    metric: Metric
    constraint: str | None
    value: float
    threshold: Threshold


class Loss(Record):
    """The cost matrix applied to the sample at one cut-off."""

    cutoff: float | None
    flagged: Volume
    total: float
    per_case: float


class WeightedLoss(Record):
    """The loss under a cost matrix: at its least, with no flags, and at the cut-off in use."""

    best: Loss
    flagging_nothing: Loss
    at_cutoff: Loss | None
    findings: tuple[Finding, ...]


class CostPoint(Record):
    """One cut-off, projected linearly to a month."""

    cutoff: float | None
    flagged_share: float
    event_share: float
    monthly_flagged: float
    monthly_cost: float
    monthly_saving: Interval
    """Against reviewing nothing, with the cut-off held fixed."""
    within_capacity: bool


class CostCurve(Record):
    """Thinned, in order from flagging nothing to flagging everything."""

    cutoff: tuple[float | None, ...]
    monthly_flagged: tuple[float, ...]
    monthly_cost: tuple[float, ...]


class ExpectedCost(Record):
    """What a month costs without review, and at the cut-offs that matter."""

    monthly_cost_without_review: float
    best: CostPoint
    best_within_capacity: CostPoint
    at_cutoff: CostPoint | None
    curve: CostCurve
    findings: tuple[Finding, ...]


class CardPrecision(Record):
    """The mean share of each day's top groups that had an event that day."""

    daily_cards: int
    precision: float
    days: int
    short_days: int
    """Days with fewer groups to check than `daily_cards`. An empty place counts as a miss."""


class Curves(Record):
    """Thinned, in order from flagging nothing to flagging everything.

    ROC is `tpr` on `fpr`; precision-recall is `precision` on `tpr`; capture is `tpr` and
    `amount_share` on `flagged_share`. Precision is None where nothing is flagged.
    """

    cutoff: tuple[float | None, ...]
    flagged_share: tuple[float, ...]
    tpr: tuple[float, ...]
    fpr: tuple[float, ...]
    precision: tuple[float | None, ...]
    amount_share: tuple[float, ...] | None


class OperatingPoint(Record):
    """Operational implications. They stay apart from the verdict, and carry less authority."""

    format_version: int = FORMAT_VERSION
    method_version: Method = FIRST_METHOD
    assumptions: Assumptions
    higher_is_riskier: bool
    cases: int
    events: int
    capture: tuple[CaptureSlice, ...] = ()
    average_precision: AveragePrecision | None = None
    best_thresholds: tuple[BestThreshold, ...] = ()
    """The operator's own metric and constraint first, if given."""
    at_cutoff: Threshold | None = None
    """With each case under the cut-off of its own day and version. It names the latest one."""
    at_decline_cutoff: Threshold | None = None
    weighted_loss: WeightedLoss | None = None
    cost: ExpectedCost | None = None
    card_precision: CardPrecision | None = None
    curves: Curves | None = None
    findings: tuple[Finding, ...] = ()
    """Why a part is missing and what to supply, and caveats on the parts that are there."""

    @property
    def cutoff(self) -> float | None:
        """The latest cut-off in use."""
        return self.at_cutoff.cutoff if self.at_cutoff else None
