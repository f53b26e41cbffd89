"""What is measured after a verdict and kept beside it: the operating point and the battery."""

from ..core.falsification import against_plan, run_battery
from ..core.operating import OperatingPoint
from ..core.operating.point import measure_operating_point
from ..core.results import FalsificationTest
from ..storage.ledger import annex
from .judging import standing_result
from .windows import MonthWindow


def record_operating_point(window: MonthWindow) -> OperatingPoint:
    result = standing_result(window)
    point = measure_operating_point(window.bench, window.model.settings.operating)
    window.model.files.put(annex(result, "operating_point"), point)
    return point


def record_falsification(window: MonthWindow) -> tuple[FalsificationTest, ...]:
    result = standing_result(window)
    tests = run_battery(window.bench, cutoff=result.cutoff, gate_is_open=window.gate.is_open)
    tests = against_plan(tests, window.planned_tests())
    window.model.ledger.put_battery(result, tests)
    return tests
