"""The thresholds that a user chooses before the run, and the constants that no setting moves."""

from typing import Annotated, Any, Literal, Self, TypeVar, get_args

from pydantic import Field, ValidationError, model_validator
from scipy.special import ndtr, ndtri

from ..errors import InputError
from ..frozen import Frozen

Settings = TypeVar("Settings", bound=Frozen)
Mode = Literal["conservative", "standard", "exploratory"]
Share = Annotated[float, Field(ge=0, le=1)]
Margin = Annotated[float, Field(gt=0, le=1)]

DEFAULT_SEED = 2026
NULL_TOLERANCE = 0.02
SIGNIFICANCE = 0.05
MAX_ROUNDS = 2
MIN_GROUPS_WITH_EVENTS = 10
MIN_EVENTS_TO_MEASURE = 10
_TYPICAL_AUROC = 0.85
_HIGHEST_LEVEL = 0.999  # A perfect AUROC has no normal quantile, and would tolerate nothing.

_BY_MODE = ("min_cases", "min_events", "max_interval_width", "min_gain", "max_band_range")
_MODES = {
    "conservative": (500, 40, 0.15, 0.05, 0.07),
    "standard": (300, 25, 0.20, 0.03, 0.10),
    "exploratory": (200, 15, 0.25, 0.01, 0.15),
}
_FROM_MODE: Any = None

# Only the falsification tests read these, so they cannot move a verdict.
BATTERY_VALUES = frozenset(
    {
        "min_within_source_share",
        "min_across_sources_share",
        "max_ablated_share",
        "max_rediscovery_share",
        "min_novel_share",
        "similarity_floor",
        "similarity_ceiling",
    }
)

Method = Literal[1, 2]
"""Method 1 makes its intervals by a bootstrap, and method 2 from each group's influence."""

FIRST_METHOD: Method = 1
"""The method of a record that names none."""
LATEST_METHOD: Method = 2

Revision = Literal[1, 2]
"""The numerics of either method. An earlier revision serves only to verify a stored result."""
LATEST_REVISION: Revision = 2


class Policy(Frozen):
    """The thresholds by which a sample is judged. A mode sets them all, and any may be overridden.

    Parameters
    ----------
    mode : {"conservative", "standard", "exploratory"}
        The source of the next five defaults.
    min_cases, min_events : int
        The smallest sample that check 1 accepts.
    max_interval_width, min_gain, max_band_range : float
        The limits of checks 4, 6 and 7, in units of AUROC.
    max_drop : float
        The largest fall in AUROC that is tolerated. It shrinks above an AUROC of 0.85.
    max_left_out : float
        The largest share of the cases, or of the events, that may lack a score or an outcome.
    leakage_auroc : float
        The AUROC from which a score is taken to have seen its outcome.
    stability_rule : {"beyond_chance", "range"}
        Whether check 7 also needs the range to be beyond chance.
    interval_rule : {"influence", "percentile", "expanded"}
        How intervals are made. If it is left out, the method decides.

    The other values are the limits of the falsification tests.

    Examples
    --------
    >>> Policy(mode="exploratory", max_drop=0.03).min_events
    15
    """

    mode: Mode = "standard"
    min_cases: int = Field(default=_FROM_MODE, ge=1)
    min_events: int = Field(default=_FROM_MODE, ge=1)
    max_interval_width: Margin = _FROM_MODE
    min_gain: Share = _FROM_MODE
    max_band_range: Margin = _FROM_MODE
    max_drop: Margin = 0.05
    max_left_out: Share = 0.05
    leakage_auroc: float = Field(default=0.995, gt=0.5, le=1)
    stability_rule: Literal["beyond_chance", "range"] = "beyond_chance"
    interval_rule: Literal["percentile", "expanded", "influence"] | None = None
    """Giving a rule chooses its method: "influence" is method 2's, and the others method 1's."""
    min_within_source_share: Share = 0.5
    min_across_sources_share: Share = 0.5
    max_ablated_share: Share = 0.5
    max_rediscovery_share: Share = 0.5
    min_novel_share: Share = 0.5
    similarity_floor: float = 0.3
    similarity_ceiling: float = 0.8

    @model_validator(mode="before")
    @classmethod
    def _fill_from_mode(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        thresholds = _MODES.get(str(given.get("mode")), _MODES["standard"])
        return dict(zip(_BY_MODE, thresholds, strict=True)) | given

    @model_validator(mode="after")
    def _floor_is_under_ceiling(self) -> Self:
        if self.similarity_floor > self.similarity_ceiling:
            raise ValueError("similarity_floor is over similarity_ceiling; set both, in that order")
        return self

    @classmethod
    def for_mode(cls, mode: Mode = "standard", **overrides: Any) -> Self:
        """Return a mode's policy, with some of its values replaced.

        Examples
        --------
        >>> Policy.for_mode("conservative", max_drop=0.03).min_events
        40
        """
        return cls(mode=mode, **overrides)

    def under(self, method: Method) -> Self:
        """Return this policy with the interval rule that a method applies, as records show it."""
        own = "expanded" if self.interval_rule == "expanded" else "percentile"
        return self.model_copy(update={"interval_rule": own if method == 1 else "influence"})


def as_settings(kind: type[Settings], given: Settings | dict[str, Any] | None) -> Settings:
    """Take columns or a policy as they are, as a dict, or as None for the defaults."""
    try:
        return given if isinstance(given, kind) else kind.model_validate(given or {})
    except ValidationError as error:
        raise InputError.from_validation(error) from None


def tolerated_drop(max_drop: float, auroc: float) -> float:
    """Return the fall in AUROC that is tolerated from a level of `auroc`.

    Near 1, a small fall in AUROC is a large loss of recall. So above 0.85 the tolerance is the
    step in the AUROC's normal quantile that `max_drop` makes at 0.85.

    Examples
    --------
    >>> [round(tolerated_drop(0.05, auroc), 3) for auroc in (0.7, 0.85, 0.95, 0.985)]
    [0.05, 0.05, 0.024, 0.009]
    """
    if auroc <= _TYPICAL_AUROC or max_drop >= _TYPICAL_AUROC:
        return max_drop
    level = min(auroc, _HIGHEST_LEVEL)
    step = ndtri(_TYPICAL_AUROC) - ndtri(_TYPICAL_AUROC - max_drop)
    return min(max_drop, level - float(ndtr(ndtri(level) - step)))


def choose_method(asked: int | None, policy: Policy, recorded: Method | None = None) -> Method:
    """Return the method by which to judge a sample or a model.

    The user's choice comes first, whether made directly or through `interval_rule`. Without one,
    a model keeps the method that it has, and anything new gets the latest.

    Parameters
    ----------
    asked : int or None
        The method that the user named, if any.
    policy : Policy
        The user's policy.
    recorded : int, optional
        The method of the model's recorded protocol, if it has one.

    Returns
    -------
    int

    Examples
    --------
    >>> from dagster_bancada.core import Policy
    >>> choose_method(None, Policy()), choose_method(None, Policy(), recorded=1)
    (2, 1)
    >>> choose_method(None, Policy(interval_rule="percentile"))
    1
    """
    implied: Method | None = None
    if policy.interval_rule:
        implied = 2 if policy.interval_rule == "influence" else 1
    if asked is None:
        return implied or recorded or LATEST_METHOD
    if isinstance(asked, bool) or asked not in get_args(Method):
        raise InputError(f"method: there is no method {asked!r}. Choose 1 or 2.")
    if implied not in (None, asked):
        raise InputError(
            f"interval_rule: {policy.interval_rule} belongs to method {implied}, and method "
            f"{asked} was asked for. Remove one of the two settings."
        )
    return 1 if asked == 1 else 2
