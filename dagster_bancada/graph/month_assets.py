"""A month's assets, from its rows to its report. One step makes them all, reading the source anew.

So no selection of assets can bypass the gate, or turn a month green from old rows.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

import dagster as dg

from ..core.diagnosis import Diagnosis
from ..core.falsification import planned_tests
from ..core.monitoring.history import Judgement, Load
from ..core.monitoring.incidents import Alert
from ..core.monitoring.shift import ScoreShift
from ..core.operating import OperatingPoint
from ..core.protocol import CHECKS, ENTRY_STEP, STEPS
from ..core.results import Check, FalsificationName, FalsificationTest, Result
from ..pipeline.gates import data_docs
from ..pipeline.judging import Judged
from ..pipeline.model import Model
from ..pipeline.plan import Job, Task, perform
from ..pipeline.publishing import publish_month
from ..text import say
from .layout import (
    ACCEPT_LOST_ROWS_TAG,
    FROM_ARCHIVE_TAG,
    READS_POOL,
    Layout,
    Outputs,
    has_tag,
    is_quiet,
)
from .metadata import (
    Metadata,
    Outcome,
    Shown,
    counted,
    figures_of,
    link,
    measured,
    record_schema,
    selected_outputs,
    sentences,
    table,
)
from .source_assets import open_source, source_deps
from .stories import shown_month

LOAD_ASSETS = ("scores", "outcomes", "scored_outcomes")
SHIFT_ASSETS = ("scores", "score_shift")

_MEASUREMENTS = [step for step in STEPS if step != ENTRY_STEP]
# fmt: off
_ASSETS = {
    "scores": ([], None, "The month's scored cases, with only the mapped columns."),
    "outcomes": ([], None, "The outcomes known for the month's cases."),
    "scored_outcomes": (["scores", "outcomes"], None,
        "One month's scores with their outcomes, archived by content. Great Expectations gates the "
        "month alone, since a window would dilute its faults."),
    "score_shift": (["scores"], ScoreShift,
        "The score's PSI, volume and flag rate against the baseline. It needs no labels."),
    "validation_sample": (["scored_outcomes"], None,
        "The trailing window that ends with the month. Great Expectations runs checks 1 and 2."),
    "positive_control": ([ENTRY_STEP], Check,
        "Planted signals, put through the same groups and estimator as the score."),
    "signal": ([ENTRY_STEP], Check, "The score's AUROC against that of shuffled labels."),
    "incremental_gain": ([ENTRY_STEP], Check,
        "The cross-validated AUROC that the score adds to the trivial signals."),
    "stability": ([ENTRY_STEP], Check, "The AUROC in each quartile of amount."),
    "temporal_drift": ([ENTRY_STEP], Check,
        "The drop within the window, and the latest months against the baseline."),
    "verdict": (_MEASUREMENTS, Result,
        "The eight checks read in order: the first failure gives the verdict."),
    "diagnosis": (["verdict"], Diagnosis,
        "Where and why the AUROC changed, and what that does at the cut-off."),
    "operating_point": (["verdict"], OperatingPoint,
        "Capture, average precision and, given the operator's assumptions, the best cut-off."),
    "falsification": (["verdict"], FalsificationTest,
        "Attempts to knock the result down. They warn, and never change the verdict."),
    "report": (["diagnosis", "operating_point", "falsification", "score_shift"], None,
        "The executive page, the full report and the threshold table."),
    "alert": (["report"], Alert, "The month's standing, and the alerts that it raises."),
}
"""What each asset depends on, the record that it holds, and its description."""
# fmt: on
_KINDS = {"scored_outcomes": {"parquet", "gx"}, ENTRY_STEP: {"gx"}}


def month_assets(layout: Layout) -> dg.AssetsDefinition:
    sources = source_deps(layout)
    specs = [
        layout.spec(
            name,
            description,
            deps or sources,
            metadata=record_schema(record) if record else {},
            kinds=_KINDS.get(name),
            skippable=True,
        )
        for name, (deps, record, description) in _ASSETS.items()
    ]
    checks = [spec for name, each in _checks(layout).items() for spec in layout.checks(name, each)]

    @layout.asset("month", *specs, check_specs=checks, can_subset=True, pool=READS_POOL)
    def month(context: dg.AssetExecutionContext) -> Outputs:
        if context.job_name == layout.named("show"):
            with layout.step(context, Task("standing")) as model:
                shown = shown_month(model, context.partition_key)
        else:
            shown = _perform(layout, context)
        yield from selected_outputs(
            context, {layout.key(name): shown[name] for name in _ASSETS if name in shown}
        )

    return month


def _perform(layout: Layout, context: dg.AssetExecutionContext) -> dict[str, Shown]:
    task, run = Task(_job_for(context), context.partition_key), context.run
    with layout.step(context, task, open_source(context, layout.settings)) as model:
        done = perform(
            model,
            task,
            quiet=is_quiet(run),
            accept_lost_rows=has_tag(run, ACCEPT_LOST_ROWS_TAG),
            from_archive=has_tag(run, FROM_ARCHIVE_TAG),
        )
        assert done.load
        shown = dict(_of_load(model, done.load))
        shown |= _of_judgement(model, done.judged) if done.judged else {}
    for load in done.caught_up:
        context.log.info(f"Loaded {load.month}, which this run needs.")
        for name, each in _of_load(model, load):
            metadata = each.metadata | {"loaded_by": dg.MetadataValue.dagster_run(run.run_id)}
            # Not as this run's own event, which a backfill would take for that month's run.
            context.instance.report_runless_asset_event(
                dg.AssetMaterialization(layout.key(name), metadata=metadata, partition=load.month)
            )
    return shown | {"score_shift": _of_shift(model.timeline.shifts[done.load.month])}


def _job_for(context: dg.AssetExecutionContext) -> Job:
    keys = {*context.selected_asset_keys, *(c.asset_key for c in context.selected_asset_check_keys)}
    names = {key.path[-1] for key in keys}
    if names <= {*SHIFT_ASSETS}:
        return "early_notice"
    return "load" if names <= {*LOAD_ASSETS, *SHIFT_ASSETS} else "monthly"


def _checks(layout: Layout) -> dict[str, dict[str, str]]:
    """Return the description of each asset check that the model's settings can run."""
    columns, operating = layout.settings.columns, layout.settings.operating
    checks: dict[str, dict[str, str]] = {step: {} for step in STEPS}
    for number, (name, check) in enumerate(CHECKS.items(), start=1):
        if check.applies_to(columns):
            checks[check.step][name] = f"Check {number} passes if {check.passes_if}."
    checks["temporal_drift"]["reference_gate"] = "Fails if the score has fallen from its baseline."
    shifts = {"score_shift": "Fails if the scores or their volume are unlike the baseline's."}
    if operating.cutoff is not None:
        shifts["cutoff_shift"] = (
            "Fails if the cut-off flags a clearly different share of the cases."
        )
    planned = planned_tests(columns, operating)
    return checks | {
        "scored_outcomes": {
            "month_entry": "Fails for no rows, one score, repeated ids or many blanks.",
            "month_leakage": "Fails if a leakage probe fires on the month.",
        },
        "score_shift": shifts,
        "verdict": {"certified": "Fails if a check did, or for a degradation or an objection."},
        "falsification": {
            n: say(f"question.{n}") for n in get_args(FalsificationName) if n in planned
        },
        "alert": {"standing": "Fails if the month is not certified, or has any incident."},
    }


def _of_load(model: Model, load: Load) -> Iterator[tuple[str, Shown]]:
    month, rows = load.month, load.rows
    caveats = sentences(load.caveats) or None
    read = {"dagster/row_count": load.size.rows} | measured(caveats=caveats)
    if model.ledger.rows.has(month, rows.fingerprint):
        read = table(model.ledger.rows.read(month, rows.fingerprint)) | read
    yield "scores", Shown({**read})
    if load.is_labelled:
        yield "outcomes", Shown(read | measured(**{"dagster/row_count": load.size.outcome_rows}))
        counts = counted(load.counts) if load.counts else {}
        course = model.timeline.courses.get(month)
        names = ("month_entry", "month_leakage")
        checks = {
            name: Outcome.of_check(each) for name, each in zip(names, load.checks, strict=False)
        }
        if course and course.refused and load.usable:
            checks["month_entry"] = Outcome("failed", sentences(course.refused))
        docs = link(model, f"{data_docs(month, 'month')}/index.html")
        more = measured(model_version=rows.model_version, data_docs=docs)
        yield "scored_outcomes", Shown(read | counts | more, checks, rows.fingerprint)


def _of_shift(shift: ScoreShift) -> Shown:
    figures = measured(psi=shift.psi, volume_ratio=shift.volume_ratio, flag_rate=shift.flag_rate)
    status = {True: "failed", False: "passed", None: "not_run"}[shift.shifted]
    checks = {"score_shift": Outcome(status, sentences(shift.findings), figures, warns=True)}
    if shift.flag_rate is not None and shift.shifted is not None:
        status = "failed" if shift.cutoff_shifts else "passed"
        checks["cutoff_shift"] = Outcome(status, sentences(shift.cutoff_shifts), warns=True)
    return Shown(figures | {"dagster/row_count": shift.scored}, checks)


def _of_judgement(model: Model, judged: Judged) -> dict[str, Shown]:
    found, sample = judged.judgement, judged.bench.sample if judged.bench else None
    month, result, language = found.month, found.result, model.settings.languages[0]
    size = {"dagster/row_count": result.cases}
    docs = link(
        model, f"{data_docs(month, 'month' if found.month_refused else 'window')}/index.html"
    )
    shown = {step: _of_checks(judged.checks or result.checks, step, size) for step in STEPS}
    shown[ENTRY_STEP].metadata.update(
        (table(sample.parsed) if sample else {})
        | counted(result.counts)
        | {"months": ", ".join(rows.month for rows in found.window.rows), "data_docs": docs}
    )
    shown["temporal_drift"] = _with_comparison(shown["temporal_drift"], model, found)
    charts = publish_month(model, month, sample)
    pages = {
        "executive_page": link(model, f"{month}/executive.{language}.html"),
        "full_report": link(model, f"{month}/report.{language}.html"),
        "dashboard": link(model, "index.html"),
        "data_docs": docs,
    }
    images = {title: dg.MetadataValue.md(image) for title, image in charts.items()}
    return (
        shown
        | shown_month(model, month)
        | {
            "diagnosis": Shown(_of_diagnosis(found.diagnosis or Diagnosis())),
            "operating_point": Shown(
                size | (_of_point(found.operating) if found.operating else {})
            ),
            "falsification": _of_tests(result.falsification),
            "report": Shown(pages | size | {"verdict": result.verdict} | images),
        }
    )


def _of_checks(checks: Iterable[Check], step: str, size: Metadata) -> Shown:
    own = [check for check in checks if check.name in STEPS[step]]
    figures = {name: figure for check in own for name, figure in figures_of(check).items()}
    return Shown(size | figures, {check.name: Outcome.of_check(check) for check in own})


def _with_comparison(shown: Shown, model: Model, judged: Judgement) -> Shown:
    course = model.timeline.courses.get(judged.month)
    if course is None or (found := course.comparison) is None:
        return shown
    figures = measured(
        drop=found.drop, earlier_auroc=found.before.auroc, later_auroc=found.now.auroc
    )
    status = "failed" if course.state == "degraded" else "passed"
    status = "inconclusive" if course.state == "unrecovered" or course.blind else status
    gate = Outcome(status, sentences([*course.answer, *course.blind, *course.details]), figures)
    more = measured(month_auroc=judged.alone.auroc, reference_drop=found.drop)
    return Shown(shown.metadata | more, {**shown.checks, "reference_gate": gate})


def _of_diagnosis(found: Diagnosis) -> Metadata:
    split, cutoff, calibration = found.split, found.cutoff, found.calibration
    names = ("flag_rate", "recall", "precision", "amount_caught")
    return {"dagster/row_count": sum(len(each.segments) for each in found.splits)} | measured(
        answer=sentences(found.findings) or None,
        notes=sentences(found.notes) or None,
        cause=found.cause if found.drop else None,
        named=[{"column": each.column, "value": each.value} for each in found.named] or None,
        drop=found.drop,
        mix_part=split and split.mix,
        within_part=split and split.within,
        **{name: share.later for name in names if (share := getattr(cutoff, name, None))},
        observed_over_expected=calibration and calibration.ratio,
        calibration_slope=calibration and calibration.slope,
        brier_score=calibration and calibration.brier,
    )


def _of_point(point: OperatingPoint) -> Metadata:
    precision, best = point.average_precision, point.cost and point.cost.best_within_capacity
    tops = (top for top in point.capture if not top.interval_only)
    return measured(
        **{f"capture_top_{top.share:.0%}"[:-1]: top.event_share for top in tops},
        notes=sentences(point.findings) or None,
        average_precision=precision and precision.average_precision,
        prevalence=precision and precision.prevalence,
        best_cutoff=best and best.cutoff,
        monthly_saving=best and best.monthly_saving,
        card_precision=point.card_precision and point.card_precision.precision,
    )


def _of_tests(tests: Sequence[FalsificationTest]) -> Shown:
    def outcome(test: FalsificationTest) -> Outcome:
        figures = {
            n: f.get("estimate") if isinstance(f, dict) else f for n, f in test.figures.items()
        }
        numbers = {name: each for name, each in figures.items() if isinstance(each, int | float)}
        status = "deviation" if test.deviation else test.status
        return Outcome(
            status, sentences(test.findings), numbers | {"post_hoc": test.post_hoc}, True
        )

    metadata = {
        "dagster/row_count": len(tests),
        "tests_failed": sum(test.status == "failed" for test in tests),
        "tests": {test.name: test.status for test in tests},
    }
    return Shown(metadata, {test.name: outcome(test) for test in tests})
