"""The assets that are about today: the daily watch, the weekly look, the baseline and the standing."""

from collections.abc import Iterator

import dagster as dg

from ..core.monitoring.incidents import Incident
from ..core.monitoring.standing import Concern, Standing
from ..core.monitoring.young_labels import Look
from ..pipeline.model import Model
from ..pipeline.plan import Task, perform
from ..pipeline.publishing import publish, shown
from ..pipeline.watching import outlook, watched_through, why_no_look
from ..storage.rows import digest
from ..text import write
from .layout import READS_POOL, Layout, Outputs, is_quiet
from .metadata import (
    Metadata,
    Outcome,
    Shown,
    as_text,
    link,
    measured,
    record_schema,
    selected_outputs,
    sentences,
)
from .source_assets import open_source, source_deps

_RESOLVED_SHOWN = 5
_EVENTS_PER_PAGE = 1000


def watch_asset(layout: Layout) -> dg.AssetsDefinition:
    description = "Each finished day's volume, scores, flag rate and inputs. It needs no labels."
    spec = layout.spec("watch", description, source_deps(layout), partitions_def=None)
    checks = layout.checks("watch", {"sudden_shift": "No sudden shift is open."}, by_month=False)

    @layout.asset("daily_watch", spec, check_specs=checks, can_subset=True, pool=READS_POOL)
    def watch(context: dg.AssetExecutionContext) -> Outputs:
        with layout.step(context, Task("watch"), open_source(context, layout.settings)) as model:
            perform(model, Task("watch"), quiet=is_quiet(context.run))
            said = sentences(watched_through(model))
        check = _open(model, ("sudden_shift",), said)
        yield from selected_outputs(
            context, {spec.key: Shown({"found": check.text}, {"sudden_shift": check})}
        )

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
    described = {"young_labels": "Labels are arriving, and those that have arrived show no fall."}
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


def shown_look(model: Model) -> Shown:
    look = model.history.looks[-1].look
    figures = measured(events=look.events, drop=look.drop, z=look.z)
    check = _open(model, ("early_warning", "labels_stalled"), sentences(look.findings))
    if check.status == "passed" and look.warns is None:
        check = check._replace(status="not_run")
    found = {
        "day": str(look.day),
        "found": sentences([*filter(None, [look.stall]), *look.findings]),
    }
    return Shown(found | figures, {"young_labels": check})


def _open(model: Model, kinds: tuple[str, ...], otherwise: str) -> Outcome:
    incidents = [each for each in model.timeline.open_incidents if each.kind in kinds]
    said = " ".join(sentences(each.latest.findings) for each in incidents)
    return Outcome("failed" if incidents else "passed", said or otherwise, warns=True)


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
    described = {"standing": "The score is certified, and no incident or objection is open."}
    checks = layout.checks("standing", described, by_month=False)

    @layout.asset("today", reference, standing, check_specs=checks, can_subset=True)
    def today(context: dg.AssetExecutionContext) -> Outputs:
        with layout.step(context, Task("standing")) as model:
            publish(model)
        _report_changed_months(context.instance, layout, model)
        yield from selected_outputs(
            context, {reference.key: _baseline(model), standing.key: _today(model)}
        )

    return today


def report_standing(instance: dg.DagsterInstance, layout: Layout, model: Model) -> None:
    """Bring Dagster up to date with a decision."""
    _report_changed_months(instance, layout, model)
    _today(model).report(instance, layout.key("standing"), None)


def is_standing_shown(instance: dg.DagsterInstance, layout: Layout, model: Model) -> bool:
    latest = instance.get_latest_materialization_event(layout.key("standing"))
    made = latest.asset_materialization if latest else None
    return made is not None and _version_in(made) == _version(model)


def _version(model: Model) -> str:
    timeline = model.timeline
    ends = [(each.key, each.end is None) for each in timeline.incidents]
    return digest(timeline.standing, ends, [shown(model, month) for month in timeline.judgements])[
        :12
    ]


def _version_in(made: dg.AssetMaterialization) -> object:
    return made.metadata["version"].value if "version" in made.metadata else None


def _report_changed_months(instance: dg.DagsterInstance, layout: Layout, model: Model) -> None:
    """A correction, an acceptance or a signature changes a month without running it."""
    reported: dict[str | None, object] = {}
    key, cursor = layout.key("alert"), None
    while not reported.keys() >= model.timeline.judgements.keys():
        page = instance.fetch_materializations(key, _EVENTS_PER_PAGE, cursor)
        for made in filter(None, (record.asset_materialization for record in page.records)):
            reported.setdefault(made.partition, _version_in(made))
        if not page.has_more:
            break
        cursor = page.cursor
    for month in model.timeline.judgements:
        if reported.get(month) != shown(model, month):
            for name, each in shown_standing(model, month).items():
                each.report(instance, layout.key(name), month)


def shown_standing(model: Model, month: str) -> dict[str, Shown]:
    """Return the month's `verdict` and `alert`, which are the assets that show its standing."""
    timeline, language = model.timeline, model.settings.languages[0]
    judged, standing = timeline.judgements[month], timeline.standings[month]
    result, raised = judged.result, [each for each in timeline.alerts if each.month == month]
    lead = _lead(standing) | {"report": link(model, f"{month}/executive.{language}.html")}
    is_measured = result.temporal is not None
    verdict = measured(
        verdict=result.verdict,
        auroc=result.auroc if is_measured else None,
        month_auroc=judged.alone.auroc if is_measured else None,
        caveats=sentences(result.caveats) or None,
    ) | {
        "dagster/row_count": result.cases,
        "events": result.events,
        "provisional": judged.provisional,
        "result": str(judged.number),
        "round": str(judged.round),
        "checks": {check.name: check.status for check in result.checks},
    }
    grave = ("degradation", "unrecovered", "rejected", result.verdict, "blind", "provisional")
    certified = standing.but(concerns=tuple(c for c in standing.concerns if c.kind in grave))
    alert = {"alerts": ", ".join(each.kind for each in raised) or "none"}
    alert |= {"version": shown(model, month)}
    return {
        "verdict": Shown(lead | verdict, {"certified": Outcome.of_standing(certified)}),
        "alert": Shown(
            lead | alert | {"dagster/row_count": len(raised)},
            {"standing": Outcome.of_standing(standing)},
        ),
    }


def _lead(standing: Standing) -> Metadata:
    lead = standing.lead
    said = {"standing": standing.state, "answer": f"{lead.headline()}. {sentences(lead.findings)}"}
    return said | {"next": lead.step()} | measured(signature=standing.ruling)


def _today(model: Model) -> Shown:
    timeline = model.timeline
    told = {alert.incident for alert in timeline.alerts}
    resolved = sorted(
        (i for i in timeline.incidents if i.end and i.key in told), key=lambda i: i.since
    )
    stories = "\n\n".join(
        line
        for each in (*timeline.open_incidents, *reversed(resolved[-_RESOLVED_SHOWN:]))
        for line in _story(model, each)
    )
    metadata = _lead(timeline.standing) | {"dashboard": link(model, "index.html")}
    metadata |= {"incidents": dg.MetadataValue.md(stories)} if stories else {}
    metadata |= measured(last_verdict=timeline.standing.month, outlook=sentences(outlook(model)))
    return Shown(
        metadata | {"version": _version(model)},
        {"standing": Outcome.of_standing(timeline.standing)},
    )


def _story(model: Model, incident: Incident) -> Iterator[str]:
    seen, month = incident.latest, incident.latest.month
    concern = Concern(kind=seen.state or incident.kind, variant=seen.variant)
    state = "Closed" if incident.end else "Open"
    yield f"### {state}: {concern.headline()}, since {write(incident.since, 'month', 'en')}"
    yield as_text(sentences([*seen.findings, *(incident.end.findings if incident.end else ())]))
    if incident.end is None:
        yield f"**Next:** {as_text(concern.step())}"
    page = f"{month}/executive.{model.settings.languages[0]}.html"
    if model.settings.report_url:
        yield f"[Report]({model.report_link(page if month in model.history.judgements else 'index.html')})"


def _baseline(model: Model) -> Shown:
    if (found := model.timeline.reference) is None:
        return Shown({"dagster/row_count": 0, "period": "No month is healthy and mature yet."})
    period = {"period": f"{found.first} to {found.last}", "dagster/row_count": found.cases}
    figures = measured(events=found.events, auroc=found.auroc, model_version=found.model_version)
    return Shown(period | figures, version=digest(found))
