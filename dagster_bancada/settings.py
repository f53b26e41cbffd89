"""One model's settings, the same for the Python API, the `dg` component and `bancada run`."""

import os
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    SecretStr,
    Tag,
    ValidationError,
    field_validator,
    model_validator,
)

from .channels import open_channel
from .core.columns import Columns
from .core.errors import InputError
from .core.frozen import Frozen
from .core.messages import Language
from .core.monitoring.calendar import Month
from .core.monitoring.rounds import Amendment, MonthSpan
from .core.operating import Assumptions
from .core.policy import DEFAULT_SEED, Mode, Policy
from .core.validation import require_declaration
from .reading import ReadOptions

NAME_PATTERN = r"[A-Za-z0-9_]{1,80}"


def _as_text(given: Any) -> Any:
    return os.fspath(given) if isinstance(given, os.PathLike) else given


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str) else given or ()


def _usable_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ValueError("use up to 80 plain letters, digits and underscores, like card_fraud")
    return name


def _url_or_variable(secret: SecretStr) -> SecretStr:
    if not names_variable(secret) and "://" not in secret.get_secret_value():
        raise ValueError("give a URL, or the name of an environment variable that holds one")
    return secret


def names_variable(secret: SecretStr) -> bool:
    return secret.get_secret_value().isidentifier()


def reveal(secret: SecretStr) -> str:
    """The URL itself, looked up now, so that only the process that uses it needs the variable."""
    written = secret.get_secret_value()
    return _variable(written) if names_variable(secret) else written


def _variable(name: str) -> str:
    if not os.environ.get(name):
        raise InputError(f"The environment variable {name} is not set. Set it.")
    return os.environ[name]


def _expanded(location: str) -> str:
    return re.sub(r"\$\{(\w+)\}", lambda found: _variable(found[1]), location)


Location = Annotated[str, Field(min_length=1), BeforeValidator(_as_text), AfterValidator(_expanded)]
SecretUrl = Annotated[SecretStr, AfterValidator(_url_or_variable)]
WebAddress = Annotated[
    str, Field(pattern=r"^https?://\S+$"), AfterValidator(lambda u: u.rstrip("/"))
]


class UpstreamAsset(Frozen):
    asset: str = Field(min_length=1)
    """The asset's key, with slashes between its parts."""


class SqlQuery(Frozen):
    url: SecretUrl
    query: str


def _kind_of_data(given: Any) -> str:
    keys = set(dict(given)) if isinstance(given, dict | Frozen) else None
    if keys is None:
        return "<file>"
    if keys & {"scores", "outcomes"}:
        return "<tables>"
    return "<upstream>" if "asset" in keys else "<sql>"


_File = Annotated[Location, Tag("<file>")]
_Upstream = Annotated[UpstreamAsset, Tag("<upstream>")]
_Sql = Annotated[SqlQuery, Tag("<sql>")]
Source = Annotated[_File | _Upstream | _Sql, Discriminator(_kind_of_data)]


class TwoTables(Frozen):
    scores: Source
    outcomes: Source
    absent_is_non_event: bool = False
    listed_is_event: bool = False


class ModelSettings(Frozen):
    """A score to validate every month. `docs/settings.md` describes each setting."""

    name: Annotated[str, AfterValidator(_usable_name)]
    data: Annotated[
        _File | _Upstream | _Sql | Annotated[TwoTables, Tag("<tables>")],
        Discriminator(_kind_of_data),
    ]
    columns: Columns
    start: Month
    no_selection_bias_declared_by: Annotated[str, AfterValidator(require_declaration)]
    storage: Location
    end: Month | None = None
    window_months: int = Field(default=6, ge=1, le=120)
    label_maturity_days: int = Field(default=90, ge=0, le=3650)
    time_zone: str = "UTC"
    mode: Mode = "standard"
    policy: dict[str, Any] = Field(default_factory=dict)
    seed: int = Field(default=DEFAULT_SEED, ge=0)
    rescore: str | None = Field(default=None, pattern=r"^[\w.]+:[\w.]+$")
    reference: MonthSpan | None = None
    amendment: Amendment | None = None
    read: ReadOptions = Field(default_factory=ReadOptions)
    operating: Assumptions = Field(default_factory=Assumptions)
    max_psi: float = Field(default=0.25, gt=0)
    max_volume_ratio: float = Field(default=2, gt=1)
    alerts: Annotated[tuple[SecretUrl, ...], BeforeValidator(_as_list)] = ()
    alerts_from: Month | None = None
    languages: Annotated[tuple[Language, ...], BeforeValidator(_as_list), Field(min_length=1)] = (
        "en",
    )
    dagster_url: WebAddress = "http://127.0.0.1:3000"
    report_url: WebAddress | None = None
    retention_months: int | None = Field(default=None, ge=1)

    @field_validator("policy", mode="before")
    @classmethod
    def _policy_is_valid(cls, given: Any) -> Any:
        overrides = given.model_dump() if isinstance(given, Policy) else given
        Policy.model_validate(overrides)
        return overrides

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
        return self

    @classmethod
    def from_yaml(cls, path: str | os.PathLike[str]) -> Self:
        """Relative paths start at the file. Raises `InputError`, naming each wrong setting."""
        try:
            with Path(path).open("rb") as file:
                written = yaml.load(file, _SettingsLoader)
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. Check its name.") from None
        except yaml.YAMLError as error:
            raise InputError(f"This is not valid YAML in UTF-8: {error}") from None
        if not isinstance(written, dict):
            raise InputError(f"{path} holds no settings. `bancada init` writes a starting file.")
        try:
            return cls.model_validate(written).relative_to(Path(path).absolute().parent)
        except ValidationError as error:
            raise InputError.from_validation(error) from None

    def relative_to(self, folder: Path) -> Self:
        """The same settings, with relative paths starting at `folder`."""

        def anchor(source: Any) -> Any:
            if isinstance(source, TwoTables):
                tables = {"scores": anchor(source.scores), "outcomes": anchor(source.outcomes)}
                return source.model_copy(update=tables)
            if isinstance(source, SqlQuery):
                file = re.fullmatch(
                    r"(sqlite[+\w]*:///)(?!file:)(.+)", source.url.get_secret_value()
                )
                url = SecretStr(f"{file[1]}{folder / file[2]}") if file else source.url
                return source.model_copy(update={"url": url})
            if isinstance(source, str) and "://" not in source:
                return str(folder / Path(source).expanduser())
            return source

        return self.model_copy(update={"data": anchor(self.data), "storage": anchor(self.storage)})


class _SettingsLoader(yaml.SafeLoader):
    """Refuses a setting given twice, of which YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        keys = [key.value for key, _ in node.value]
        if repeated := next((key for key in keys if keys.count(key) > 1), None):
            raise InputError(f"{repeated}: this setting is given twice; keep one")
        return super().construct_mapping(node, deep)


# Dates stay text, so that a wrong one is refused by the name of its setting.
_SettingsLoader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
