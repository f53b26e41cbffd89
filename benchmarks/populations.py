"""The paper's eight populations, as this package judges them."""

from typing import Any

from dagster_bancada.core import POPULATION_COLUMNS, Policy, population, validate
from dagster_bancada.core.synthetic.populations import RECIPES


def _figures(name: str, policy: Policy | None = None) -> dict[str, Any]:
    result = validate(population(name), POPULATION_COLUMNS, declared_by="simulation", policy=policy)
    return {
        "events": result.events,
        "auroc": result.auroc and result.auroc.estimate,
        **{check.name: check.value for check in result.checks if check.value is not None},
        "verdict": result.verdict,
    }


def measure(scale: float = 1) -> dict[str, Any]:
    """The populations have one size, whatever the scale."""
    narrow = _figures("borderline", Policy(max_interval_width=0.15))
    return {name: _figures(name) for name in RECIPES} | {"borderline, width 0.15": narrow}
