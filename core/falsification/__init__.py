"""Seven attempts to knock a result down. They never move the verdict. Start at `battery.py`."""

from .battery import against_plan, planned_tests, run_battery

__all__ = ["against_plan", "planned_tests", "run_battery"]
