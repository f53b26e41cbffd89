"""Nothing that a released manual shows may go.

At each release, run this file: it adds what today's manual shows to the fixture.
"""

import inspect
import re
from importlib import import_module
from pathlib import Path

import typer

from dagster_bancada import ModelSettings, build_definitions
from dagster_bancada.cli import app
from dagster_bancada.core import POPULATION_COLUMNS, population, validate
from dagster_bancada.frozen import Frozen

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests" / "fixtures" / "public-surface.txt"
MODULES = ("", ".core", ".core.operating", ".expectations")
ROLES = (
    "score outcome amount group date weight case_id scored_at outcome_at model_version source "
    "ablated_score similarity decision"
)
SETTINGS = {
    "name": "m",
    "data": "scored.csv",
    "columns": {role: role for role in ROLES.split()}
    | {"segments": ["channel"], "challenger_scores": ["rival"], "score_is_probability": True},
    "operating": {"cutoff": 0.5},
    "start": "2025-01",
    "no_selection_bias_declared_by": "tests",
    "storage": "store",
    "retention_months": 12,
}


def parameters(label, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name == "self":
            continue
        yield f"{label}({each.name})"
        if each.kind == each.POSITIONAL_OR_KEYWORD:
            yield f"{label}({each.name}) is argument {place}"
        if each.default is not each.empty:
            yield f"{label}({each.name}) is optional"


def members(label, kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("dagster_bancada")]
    names = {name for base in own for name in (*vars(base), *inspect.get_annotations(base))}
    if issubclass(kind, Frozen):
        fields = kind.model_fields.items()
        yield from (f"{label}.{name} is optional" for name, f in fields if not f.is_required())
    for name in sorted(name for name in names if not name.startswith("_")):
        yield f"{label}.{name}"
        if inspect.isfunction(method := inspect.getattr_static(kind, name, None)):
            yield from parameters(f"{label}.{name}", method)


def python_names():
    public = {suffix: import_module(f"dagster_bancada{suffix}").__all__ for suffix in MODULES}
    for suffix, names in (public | {".reading": ["read_table", "ReadOptions"]}).items():
        for name in names:
            label = f"python {suffix}.{name}"
            thing = getattr(import_module(f"dagster_bancada{suffix}"), name)
            yield label
            if inspect.isclass(thing):
                yield from members(label, thing)
            elif inspect.isfunction(thing):
                yield from parameters(label, thing)


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        yield f"bancada {name}"
        options = (flag for each in command.params for flag in (*each.opts, *each.secondary_opts))
        yield from (f"bancada {name} {flag}" for flag in options if flag.startswith("-"))


def dagster_names():
    definitions = build_definitions(ModelSettings(**SETTINGS))
    for asset in definitions.assets:
        yield from (f"asset {key.to_user_string()}" for key in asset.keys)
        yield from (f"check {key.to_user_string()}" for key in asset.check_keys)
    yield from (f"job {job.name}" for job in definitions.resolve_all_job_defs())
    yield from (f"schedule {each.name}" for each in definitions.schedules)
    yield from (f"sensor {each.name}" for each in definitions.sensors)


def keys(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            # A finding's values depend on which finding it is.
            yield from keys(item, f"{path}.{key}") if key != "values" else ()
    elif isinstance(value, list):
        for item in value:
            name = item.get("name", "") if isinstance(item, dict) else ""
            yield from keys(item, f"{path}[{name}]")


def surface():
    result = validate(population("fading"), POPULATION_COLUMNS, declared_by="tests")
    return {*python_names(), *flags(), *dagster_names(), *keys(result.to_dict(), "json result")}


def shown_in(root, lines):
    """Keep the lines of which every name is set as code in the manual."""
    pages = "\n".join(page.read_text() for page in (root / "README.md", *root.glob("docs/*.md")))
    code = " ".join(re.findall(r"(?s)```.*?```|`[^`]+`", pages)).lower()
    words = set(re.findall(r"\w+", code))

    def is_shown(line):
        kind, _, names = line.partition(" is ")[0].lower().partition(" ")
        if kind == "bancada":  # The manual leaves the list of flags to --help.
            return True
        if kind in ("job", "schedule", "sensor"):
            return any(word.endswith(names.removeprefix("m_")) for word in words)
        names = re.sub(r"^(m/|(\.(core|operating|expectations|reading)\b)+)", "", names)
        return set(re.findall(r"\w+", names)) <= words

    return set(filter(is_shown, lines))


def test_all_that_was_released_is_still_there():
    assert sorted(set(RELEASED.read_text().splitlines()) - surface()) == []


if __name__ == "__main__":
    known = RELEASED.read_text().splitlines() if RELEASED.exists() else []
    RELEASED.write_text("\n".join(sorted({*known, *shown_in(ROOT, surface())})) + "\n")
