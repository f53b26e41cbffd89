"""What `bancada validate` does with its flags."""

import sys
from contextlib import redirect_stdout
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import PurePath

import pandas as pd

from .. import text as messages
from ..core.bench import Bench
from ..core.columns import Columns
from ..core.diagnosis import Diagnosis
from ..core.diagnosis.compare import diagnose_sample
from ..core.falsification import against_plan, planned_tests
from ..core.inference.shuffles import Rescore
from ..core.monitoring.rounds import Protocol
from ..core.operating import Advice, Assumptions, OperatingPoint
from ..core.operating.advice import advise
from ..core.operating.cutoffs import cutoff_of_rows, require_columns
from ..core.operating.point import measure_operating_point
from ..core.policy import DEFAULT_SEED, Policy, choose_method
from ..core.protocol import gate_is_open
from ..core.results import Result
from ..core.sample import Sample
from ..core.score_tables import score_tables
from ..core.validation import judge, require_declaration
from ..errors import InputError
from ..io.reading import ReadOptions, read_table
from ..pipeline.one_off import Attempt, SampleRounds
from ..storage.rows import fingerprint
from .console import progress, say, say_aside, say_json
from .flags import Flags, filled, number_or_word
from .report_folder import replace_report
from .summaries import show_operating_point, show_result


def validate_file(flags: Flags) -> Result:
    declared_by = require_declaration(flags.get("declared_by"))
    columns = filled(Columns, flags, higher_is_riskier=not flags["lower_is_riskier"])
    options, assumptions = filled(ReadOptions, flags), filled(Assumptions, flags)
    policy = filled(Policy, flags, **_overrides(flags.get("policy", ())))
    require_columns(assumptions, columns)
    rescore = _rescore(flags.get("rescore"))
    name = flags.get("name") or PurePath(flags["file"]).name
    asks_more = bool(assumptions.model_fields_set - {"cutoff"})

    with progress("Reading") as step, redirect_stdout(sys.stderr):
        table = read_table(flags["file"], columns.kinds(), options)
        for note in table.notes:
            say_aside(note)
        rounds = SampleRounds(flags["storage"], name) if "storage" in flags else None
        recorded = rounds.recorded_method() if rounds else None
        method = choose_method(flags.get("method"), policy, recorded)
        sample = Sample.from_table(table.frame, columns)
        bench = Bench(sample, policy.under(method), flags.get("seed", DEFAULT_SEED), method)
        attempt = rounds and rounds.begin(
            Protocol(
                policy=bench.policy,
                seed=bench.seed,
                columns=columns,
                rescore=flags.get("rescore"),
                method_version=method,
            ),
            planned_tests(columns, assumptions),
            fingerprint=fingerprint(table.frame),
            reason=flags.get("reason"),
            now=datetime.now(UTC),
        )
        result = judge(
            bench,
            declared_by=declared_by,
            rescore=rescore,
            cutoff=assumptions,
            progress=lambda check: step(f"Running {check}"),
        )
        if rounds and attempt:
            tests = against_plan(result.falsification, attempt.planned_tests)
            result = result.model_copy(update={"falsification": tests})
            rounds.finish(attempt, result)
        diagnosis = diagnose_sample(bench, result, assumptions)
        is_open = gate_is_open(result.checks)
        advice = advise(bench, assumptions) if is_open else Advice()
        point = (
            measure_operating_point(bench, assumptions, gate_is_open=is_open)
            if asks_more or "report" in flags
            else None
        )
        if "report" in flags:
            step("Writing the report")
            _write_report(
                flags,
                name,
                result,
                point,
                diagnosis,
                advice,
                bench.sample,
                table.frame,
                attempt or None,
            )

    counted = (
        f"Round {attempt.round} of 2."
        if attempt
        else messages.say("rounds_not_counted") + " --storage counts them."
    )
    if flags["as_json"]:
        say_json(
            result.to_dict()
            | ({"operating_point": point.to_dict()} if point and asks_more else {})
            | ({"diagnosis": diagnosis.to_dict()} if diagnosis != Diagnosis() else {})
            | ({"advice": advice.to_dict()} if advice.findings else {})
        )
        say_aside(counted)
    else:
        show_result(result, diagnosis)
        for part in filter(None, (*advice.rivals, advice.overrides)):
            say("\n" + " ".join(finding.text() for finding in part.findings))
        say(counted)
        if point and asks_more:
            show_operating_point(point)
    return result


def _overrides(pairs: list[str]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise InputError("--policy takes NAME=VALUE, as in --policy max_drop=0.03.")
    parts = (pair.partition("=") for pair in pairs)
    return {name.strip(): number_or_word(value.strip()) for name, _, value in parts}


def _rescore(path: str | None) -> Rescore | None:
    if path is None:
        return None
    from ..expectations import load_rescore

    sys.path.append("")  # As for `python`, a module in the current folder can be named.
    return load_rescore(path)


def _write_report(
    flags: Flags,
    title: str,
    result: Result,
    point: OperatingPoint | None,
    diagnosis: Diagnosis,
    advice: Advice,
    sample: Sample,
    rows: pd.DataFrame,
    attempt: Attempt | None,
) -> None:
    from ..reports import Dossier, Report, SampleFile
    from ..reports.files import report_files

    cutoff = cutoff_of_rows(filled(Assumptions, flags), sample.frame, sample.columns)
    dossier = Dossier(
        title=title,
        result=result,
        operating=point,
        diagnosis=diagnosis,
        advice=advice,
        tables=score_tables(sample, cutoff=cutoff) if gate_is_open(result.checks) else None,
        file=SampleFile(
            name=PurePath(flags["file"]).name,
            fingerprint=attempt.fingerprint if attempt else fingerprint(rows),
            run_at=attempt.recorded_at if attempt else datetime.now(UTC),
        ),
        round=attempt.round if attempt else None,
        full_threshold_table=flags.get("full_threshold_table", False),
        package_version=version("dagster-bancada"),
    )
    replace_report(flags["report"], report_files([Report(dossier, flags["language"])], sample))
