"""One model's settings, the same for the Python API, the `dg` component and `bancada run`."""

import os
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from ..core.columns import Columns
from ..core.diagnosis.cutoff import MAX_FLAG_RATIO
from ..core.monitoring.calendar import Month
from ..core.monitoring.rounds import Amendment, MonthSpan
from ..core.operating import Assumptions
from ..core.operating.cutoffs import require_columns
from ..core.policy import DEFAULT_SEED, Method, Mode, Policy, choose_method
from ..core.validation import require_declaration
from ..errors import InputError
from ..frozen import Frozen
from ..io.channels import open_channel
from ..io.reading import ReadOptions
from ..text import Language
from .secrets import SecretUrl, names_variable, reveal
from .sources import Data, Location, TwoTables, anchored
from .yaml_file import read_yaml


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | date) else given or ()


def _usable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_]{1,80}", name):
        raise ValueError("use up to 80 plain letters, digits and underscores, like card_fraud")
    return name


WebAddress = Annotated[
    str, Field(pattern=r"^https?://\S+$"), AfterValidator(lambda u: u.rstrip("/"))
]


class ModelSettings(Frozen):
    """A score to validate every month. `docs/settings.md` describes each setting."""

    name: Annotated[str, AfterValidator(_usable_name)]
    data: Data
    columns: Columns
    start: Month
    no_selection_bias_declared_by: Annotated[str, AfterValidator(require_declaration)]
    storage: Location
    end: Month | None = None
    window_months: int = Field(default=6, ge=1, le=120)
    label_maturity_days: int = Field(default=90, ge=0, le=3650)
    time_zone: str = "UTC"
    method: Method | None = None
    mode: Mode = "standard"
    policy: dict[str, Any] = Field(default_factory=dict)
    seed: int = Field(default=DEFAULT_SEED, ge=0)
    rescore: str | None = Field(default=None, pattern=r"^[\w.]+:[\w.]+$")
    reference: MonthSpan | None = None
    amendment: Amendment | None = None
    confirmed_months: Annotated[tuple[Month, ...], BeforeValidator(_as_list)] = ()
    inputs: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    read: ReadOptions = Field(default_factory=ReadOptions)
    operating: Assumptions = Field(default_factory=Assumptions)
    max_psi: float = Field(default=0.25, gt=0)
    max_flag_ratio: float = Field(default=MAX_FLAG_RATIO, gt=1)
    max_volume_ratio: float = Field(default=2, gt=1)
    alerts: Annotated[tuple[SecretUrl, ...], BeforeValidator(_as_list)] = ()
    alerts_from: Month | None = None
    languages: Annotated[tuple[Language, ...], BeforeValidator(_as_list), Field(min_length=1)] = (
        "en",
    )
    dagster_url: WebAddress = "http://127.0.0.1:3000"
    report_url: WebAddress | None = None
    full_threshold_table: bool = False
    retention_months: int | None = Field(default=None, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _diagnosis_goes_with_columns(cls, given: Any) -> Any:
        """These two describe the columns, and may be written among them or beside them."""
        names = {"segments", "score_is_probability"}
        if not isinstance(given, dict) or not names & set(given):
            return given
        columns = given.get("columns")
        columns = (
            columns.model_dump(exclude_defaults=True) if isinstance(columns, Columns) else columns
        )
        if not isinstance(columns, dict):
            return given
        moved = {name: given[name] for name in names & set(given)}
        if twice := moved.keys() & columns.keys():
            raise ValueError(
                f"{min(twice)} is set both among the columns and beside them; keep one"
            )
        return {k: v for k, v in given.items() if k not in names} | {"columns": columns | moved}

    @field_validator("policy", mode="before")
    @classmethod
    def _policy_is_valid(cls, given: Any) -> Any:
        if isinstance(given, Policy):
            return given.model_dump()
        Policy.model_validate(given)
        return given

    @field_validator("time_zone")
    @classmethod
    def _zone_exists(cls, zone: str) -> str:
        try:
            return ReadOptions(time_zone=zone).time_zone or zone
        except ValidationError as error:
            raise ValueError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None

    @field_validator("alerts")
    @classmethod
    def _channels_exist(cls, alerts: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        for number, secret in enumerate(alerts, start=1):
            if not names_variable(secret) and open_channel(reveal(secret)) is None:
                raise ValueError(f"Apprise does not understand URL number {number}; check its form")
        return alerts

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        if self.columns.date is None:
            raise ValueError("columns.date is required, to give each case its month")
        if isinstance(self.data, TwoTables) and self.columns.case_id is None:
            raise ValueError("columns.case_id is required, to join the scores to the outcomes")
        if self.end and self.end < self.start:
            raise ValueError("end must not come before start")
        if self.reference and self.reference.first < self.start:
            raise ValueError("reference.first must not come before start")
        if "mode" in self.model_fields_set and self.policy.get("mode", self.mode) != self.mode:
            raise ValueError("mode and policy.mode differ; keep one")
        if self.read.time_zone not in (None, self.time_zone):
            raise ValueError("read.time_zone: set time_zone at the top level instead")
        if told := {self.columns.score, self.columns.outcome, self.columns.outcome_at} & {
            *self.inputs
        }:
            raise ValueError(f"inputs: {told.pop()!r} is the score or tells the outcome; remove it")
        require_columns(self.operating, self.columns)
        choose_method(self.method, Policy.model_validate(self.policy))
        return self

    @classmethod
    def from_yaml(cls, path: str | os.PathLike[str]) -> Self:
        """Relative paths start at the file. Raises `InputError`, naming each wrong setting."""
        written = read_yaml(path)
        try:
            return cls.model_validate(written).relative_to(Path(path).absolute().parent)
        except ValidationError as error:
            raise InputError.from_validation(error) from None

    def relative_to(self, folder: Path) -> Self:
        """The same settings, with relative paths starting at `folder`."""

        return self.model_copy(
            update={"data": anchored(self.data, folder), "storage": anchored(self.storage, folder)}
        )
