"""The assets about today: the daily watch, the weekly look, the baseline and the standing."""

from collections.abc import Collection

import dagster as dg

from ..core.monitoring.standing import Standing
from ..core.monitoring.young_labels import Look
from ..pipeline.model import Model
from ..pipeline.plan import Task, perform
from ..pipeline.publishing import outdated_pages, publish
from ..pipeline.watching import why_no_look
from .layout import READS_POOL, Layout, Outputs, is_quiet
from .metadata import Shown, record_schema, selected_outputs
from .source_assets import open_source, source_deps
from .stories import shown_baseline, shown_look, shown_month, shown_today, shown_watch

_EVENTS_PER_PAGE = 100


def watch_asset(layout: Layout) -> dg.AssetsDefinition:
    description = "Each finished day's volume, scores, flag rate and inputs. It needs no labels."
    spec = layout.spec("watch", description, source_deps(layout), partitions_def=None)
    checks = layout.checks(
        "watch", {"sudden_shift": "Fails while a sudden shift is open."}, by_month=False
    )

    @layout.asset("daily_watch", spec, check_specs=checks, can_subset=True, pool=READS_POOL)
    def watch(context: dg.AssetExecutionContext) -> Outputs:
        with layout.step(context, Task("watch"), open_source(context, layout.settings)) as model:
            perform(model, Task("watch"), quiet=is_quiet(context.run))
        yield from selected_outputs(context, {spec.key: shown_watch(model)})

    return watch


def early_warning_asset(layout: Layout) -> dg.AssetsDefinition:
    description = (
        "The events known so far among the cases of the last 90 days, against labels of the same "
        "age in the baseline. It needs outcome_at, and is never a verdict."
    )
    spec = layout.spec(
        "early_warning",
        description,
        source_deps(layout),
        partitions_def=None,
        metadata=record_schema(Look),
    )
    can_run = layout.settings.columns.outcome_at is not None
    described = {
        "young_labels": "Fails while the young labels show a fall, or have stopped arriving."
    }
    checks = layout.checks("early_warning", described if can_run else {}, by_month=False)

    @layout.asset("weekly_look", spec, check_specs=checks, can_subset=True, pool=READS_POOL)
    def early_warning(context: dg.AssetExecutionContext) -> Outputs:
        task = Task("early_warning")
        with layout.step(context, task, open_source(context, layout.settings)) as model:
            if reason := why_no_look(model):
                found = Shown({"found": reason.text()})
            else:
                perform(model, task, quiet=is_quiet(context.run))
                found = shown_look(model)
        yield from selected_outputs(context, {spec.key: found})

    return early_warning


def standing_assets(layout: Layout) -> dg.AssetsDefinition:
    standing = layout.spec(
        "standing",
        "Where the score stands today, whichever month was run last: the open incidents, and the "
        "next step.",
        ["alert", "score_shift", "watch", "early_warning"],
        partitions_def=None,
        skippable=True,
        metadata=record_schema(Standing),
    )
    reference = layout.spec(
        "reference",
        "The baseline: the healthy months that the next month will be compared with.",
        ["verdict"],
        partitions_def=None,
        skippable=True,
    )
    described = {
        "standing": "Fails while the score is not certified, or an incident or objection is open."
    }
    checks = layout.checks("standing", described, by_month=False)

    @layout.asset("today", reference, standing, check_specs=checks, can_subset=True)
    def today(context: dg.AssetExecutionContext) -> Outputs:
        with layout.step(context, Task("standing")) as model:
            publish(model)
        _report_stale(context.instance, layout, model)
        yield from selected_outputs(
            context, {reference.key: shown_baseline(model), standing.key: shown_today(model)}
        )

    return today


def report_standing(instance: dg.DagsterInstance, layout: Layout, model: Model) -> None:
    """Bring Dagster up to date with the records, from outside the `standing` asset's own step."""
    _report_stale(instance, layout, model)
    shown_today(model).report(instance, layout.key("standing"))


def to_show(instance: dg.DagsterInstance, layout: Layout, model: Model) -> list[Task]:
    """Return the runs that show what has changed without being run, as by a person's decision."""
    months = {month: shown_month(model, month)["alert"] for month in model.timeline.judgements}
    versions = _versions(instance, layout.key("alert"), months)
    tasks = [Task("show", m) for m in months if versions.get(m) != months[m].metadata["version"]]
    today = _of_runs(model) | {"standing": shown_today(model)}
    is_stale = any(_is_stale(instance, layout.key(name), each) for name, each in today.items())
    return [*tasks, Task("standing")] if is_stale or outdated_pages(model) else tasks


def _report_stale(instance: dg.DagsterInstance, layout: Layout, model: Model) -> None:
    """A verdict settles an early warning, and `bancada run` may watch outside this instance."""
    for name, shown in _of_runs(model).items():
        if _is_stale(instance, layout.key(name), shown):
            shown.report(instance, layout.key(name))


def _of_runs(model: Model) -> dict[str, Shown]:
    shown = {"watch": shown_watch(model)} if model.ledger.days else {}
    return shown | ({"early_warning": shown_look(model)} if model.history.looks else {})


def _is_stale(instance: dg.DagsterInstance, key: dg.AssetKey, shown: Shown) -> bool:
    return bool(_versions(instance, key, [None]).get(None) != shown.metadata["version"])


def _versions(
    instance: dg.DagsterInstance, key: dg.AssetKey, partitions: Collection[str | None]
) -> dict[str | None, object]:
    """Return the version in the latest materialization of each partition that has one."""
    versions: dict[str | None, object] = {}
    cursor = None
    while not versions.keys() >= set(partitions):
        page = instance.fetch_materializations(key, _EVENTS_PER_PAGE, cursor)
        for made in filter(None, (record.asset_materialization for record in page.records)):
            version = made.metadata.get("version")
            versions.setdefault(made.partition, version and version.value)
        if not page.has_more:
            break
        cursor = page.cursor
    return versions
