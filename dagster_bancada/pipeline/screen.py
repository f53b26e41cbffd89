"""The loaded months, each compared with those before it."""

from collections.abc import Iterable

from ..core.monitoring.calendar import month_range
from ..core.monitoring.months import MonthRows
from ..core.monitoring.screening import MONTHS_REMEMBERED, Profile, caveats, objections, refusal
from ..core.records import Finding
from .handover import Load
from .loading import Loader
from .waiting import WaitingError


class Screen:
    """Gives each month's load, refused if it is unlike the accepted months before it.

    It reads storage alone, and each month once, so make a new one after loading.
    """

    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        self._loads: dict[str, Load | None] = {}
        self._accepted: list[Profile] = []
        self._first = min(version.protocol.start or "9999-12" for version in loader.model.versions)

    def get(self, month: str) -> Load | None:
        if month not in self._loads:
            for each in month_range(min(self._first, month), month):
                if each not in self._loads:
                    load = self.loader.loaded(each)
                    self._loads[each] = load and self._screened(load)
        return self._loads[month]

    def usable(self, months: Iterable[str]) -> tuple[MonthRows, ...]:
        """Return the rows of those months that are loaded and were not refused."""
        return tuple(load.rows for load in map(self.get, months) if load and load.usable)

    def require(self, months: list[str]) -> list[Load]:
        loads = {month: self.get(month) for month in months}
        if lacking := [month for month, load in loads.items() if load is None]:
            raise WaitingError(*lacking)
        return [load for load in loads.values() if load]

    def _screened(self, load: Load) -> Load:
        profile, month, model = load.profile, load.rows.month, self.loader.model
        if profile is None or not load.usable:
            return load
        earlier, mature = self._accepted[-MONTHS_REMEMBERED:], month <= model.last_mature()
        found = objections(profile, earlier, mature=mature)
        if found and month not in model.settings.confirmed_months:
            refused = {"checks": (refusal(month, found),), "unlike": (*earlier, profile)}
            return load.model_copy(update=refused)
        remarks = [Finding.of("month_confirmed"), *found] if found else caveats(profile, earlier)
        if mature:
            self._accepted = [profile] if found else [*earlier, profile]
        return load.model_copy(update={"caveats": (*load.caveats, *remarks)})
