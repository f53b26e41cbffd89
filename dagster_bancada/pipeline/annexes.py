"""What is measured after a verdict and kept beside it: the operating point and the battery."""

from ..core.falsification import against_plan, run_battery
from ..core.operating import OperatingPoint
from ..core.operating.point import measure_operating_point
from ..core.results import FalsificationTest
from ..storage.ledger import Battery
from .judging import current_result
from .windows import MonthWindow


def record_operating_point(window: MonthWindow) -> OperatingPoint:
    result, assumptions = current_result(window), window.model.settings.operating
    point = measure_operating_point(window.bench, assumptions, gate_is_open=window.gate.is_open)
    window.model.ledger.put_annex(result, "operating_point", point)
    return point


def record_falsification(window: MonthWindow) -> tuple[FalsificationTest, ...]:
    result = current_result(window)
    tests = run_battery(window.bench, cutoff=result.cutoff, gate_is_open=window.gate.is_open)
    tests = against_plan(tests, window.planned_tests())
    window.model.ledger.put_annex(result, "falsification", Battery(tests=tests))
    return tests
