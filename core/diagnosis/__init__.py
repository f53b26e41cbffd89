"""When the AUROC falls: where, why, and what it costs. Start reading at `compare.py`."""

from .compare import diagnose, diagnose_periods
from .period import Period
from .records import Diagnosis

__all__ = ["Diagnosis", "Period", "diagnose", "diagnose_periods"]
