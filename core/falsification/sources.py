"""The source column as codes, from the largest source down."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..estimators.arrays import Codes, Flags
from ..records import Finding
from ..sample import Sample
from .evidence import blank_caveat

_LONGEST_NAME = 60


@dataclass(frozen=True, eq=False)
class Sources:
    """A sample's sources, with the rows and the events of each."""

    column: str
    code: Codes
    """Each case's source, or -1 where it is blank."""
    names: pd.Index
    cases: Codes
    events: Codes

    @classmethod
    def of(cls, sample: Sample) -> "Sources":
        column = sample.columns.source
        assert column is not None, "the battery runs these tests only with a source"
        # Sorted names settle the order among sources of equal size, whatever that of the rows.
        by_name, names = pd.factorize(sample.column(column), sort=True)
        cases = np.bincount(by_name[by_name >= 0], minlength=len(names))
        order = np.argsort(-cases, kind="stable")
        code = np.append(np.argsort(order), -1)[by_name]
        events = np.bincount(code[sample.event & (code >= 0)], minlength=len(names))
        return cls(column, code, names[order], cases[order], events)

    @property
    def known(self) -> Flags:
        return self.code >= 0

    @property
    def scarcer_outcome(self) -> Codes:
        scarcer: Codes = np.minimum(self.events, self.cases - self.events)
        return scarcer

    def holding(self, chosen: Flags) -> Flags:
        """Mark the cases of the chosen sources."""
        return np.append(chosen, False)[self.code]

    def name(self, code: int) -> str:
        name = str(self.names[code])
        return name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME] + "…"

    def caveats(self) -> list[Finding]:
        return blank_caveat(self.column, self.known)
