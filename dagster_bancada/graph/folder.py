"""The definitions of a folder of models, in which a wrong file stops only its own model."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import dagster as dg
from pydantic import TypeAdapter, ValidationError

from ..alerting.outage import Audience
from ..errors import BancadaError, InputError
from ..settings import ModelSettings
from ..settings.secrets import SecretUrl
from ..settings.yaml_file import read_yaml, settings_files
from . import build_definitions
from .outages import watched_tick
from .sensors import SECONDS_BETWEEN_TICKS


def folder_definitions(folder: Path) -> dg.Definitions:
    """Return one graph for each YAML file in `folder`, and a warning in place of a wrong one."""
    files = settings_files(folder)
    if not files:
        raise InputError(f"{folder} holds no YAML file. Set BANCADA_MODELS to the models' folder.")
    named: dict[str, dict[Path, dict[Any, Any]]] = {}
    for file in files:
        written = {}
        with suppress(InputError):
            written = read_yaml(file)
        name = re.sub(r"[^A-Za-z0-9_]", "_", str(written.get("name") or file.stem))[:80]
        named.setdefault(name, {})[file] = written
    return dg.Definitions.merge(dg.Definitions(), *(_model(*each) for each in named.items()))


def _model(name: str, files: dict[Path, dict[Any, Any]]) -> dg.Definitions:
    names = " and ".join(file.name for file in files)
    try:
        if len(files) > 1:
            # Neither runs, since the wrong one would write into the other's history.
            raise InputError(f"more than one file has the name {name}. Rename one.")
        return build_definitions(ModelSettings.from_yaml(*files))
    except (BancadaError, dg.DagsterInvalidDefinitionError) as error:
        return _broken(_audience(name, list(files.values())), f"{names}: {error}")


def _audience(name: str, files: Sequence[dict[Any, Any]]) -> Audience:
    """Whatever channels and language can still be read from the wrong files."""
    urls = []
    for url in _listed(files, "alerts"):
        with suppress(ValidationError):
            urls.append(TypeAdapter(SecretUrl).validate_python(url))
    portuguese = next(iter(_listed(files, "languages")), None) == "pt"
    return Audience(name, tuple(urls), "pt" if portuguese else "en")


def _listed(files: Sequence[dict[Any, Any]], setting: str) -> Iterable[Any]:
    for written in files:
        given = written.get(setting)
        yield from given if isinstance(given, list) else [given]


def _broken(audience: Audience, problem: str) -> dg.Definitions:
    """A model left out would look like a quiet one, so it leaves a red sensor and an asset."""

    def refuse(_: str | None) -> NoReturn:
        raise InputError(problem)

    # Under the sound model's name, whose sensor will find the outage in the cursor and end it.
    @dg.sensor(
        name=f"{audience.model}_alerts",
        default_status=dg.DefaultSensorStatus.RUNNING,
        minimum_interval_seconds=SECONDS_BETWEEN_TICKS,
    )
    def alerts(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """This model's settings are wrong, so it is not being watched."""
        return watched_tick(context, audience, refuse)

    notice = dg.AssetSpec(
        [audience.model, "broken_settings"],
        description="This model is not being watched. Mend its file, and reload the location.",
        group_name="broken_models",
        metadata={"problem": dg.MetadataValue.text(problem)},
    )
    return dg.Definitions(assets=[notice], sensors=[alerts])
