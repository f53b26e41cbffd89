"""When the AUROC falls: where, why, and what it costs. Start reading at `compare.py`."""

from .records import Diagnosis
from .tables import diagnose_periods

__all__ = ["Diagnosis", "diagnose_periods"]
