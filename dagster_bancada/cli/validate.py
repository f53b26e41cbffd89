"""The flags of `bancada validate`. Each takes the name of the setting that it fills."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from . import flags as shared
from .console import AsJson
from .flags import column, given, number, number_or_word, panel, whole_number

_protocol, _output = panel("Protocol"), panel("Output")
_operating = panel("Operating point (no figure is assumed for you)")


def _figure(help: str) -> Any:
    return _operating(help, metavar="NUMBER", parser=number)


def _count(help: str) -> Any:
    return _operating(help, metavar="COUNT", parser=whole_number)


def _word_for(decision: str) -> Any:
    help = f"Your own word for {decision}. Repeatable."
    return panel("Columns")(help, f"--{decision}-label", metavar="WORD")


def validate(
    file: Annotated[
        str,
        typer.Argument(help="A CSV, xlsx or Parquet file, a folder of parts, or a Delta table."),
    ],
    score: Annotated[str, column("The score.")],
    outcome: Annotated[str, column("Whether the case was an event, such as a fraud.")],
    amount: Annotated[str | None, column("The amount. Check 7 needs it.")] = None,
    group: Annotated[
        str | None, column("The customer. Intervals allow for its repeated cases.")
    ] = None,
    date: Annotated[str | None, column("The case's own date. Check 8 needs it.")] = None,
    weight: shared.Weight = None,
    case_id: Annotated[str | None, column("The case's id. Repeats are refused.")] = None,
    scored_at: Annotated[str | None, column("When the score was made.")] = None,
    outcome_at: Annotated[str | None, column("When the outcome became known.")] = None,
    decision: Annotated[
        str | None, column("Whether the case was approved, reviewed or declined.")
    ] = None,
    approved_labels: Annotated[list[str] | None, _word_for("approved")] = None,
    reviewed_labels: Annotated[list[str] | None, _word_for("reviewed")] = None,
    declined_labels: Annotated[list[str] | None, _word_for("declined")] = None,
    source: Annotated[str | None, column("The channel, country or acquirer.")] = None,
    ablated_score: Annotated[
        str | None, column("The score with its intended signal masked.")
    ] = None,
    similarity: Annotated[str | None, column("Similarity to the training set.")] = None,
    challenger_scores: Annotated[
        list[str] | None, column("A rival score. Repeatable.", "--challenger")
    ] = None,
    features: Annotated[
        list[str] | None, column("A column that --rescore reads. Repeatable.", "--feature")
    ] = None,
    segments: shared.Segments = None,
    score_is_probability: shared.ScoreIsProbability = False,
    lower_is_riskier: shared.LowerIsRiskier = False,
    declared_by: Annotated[
        str | None,
        _protocol(
            "Required. Who declares that the sample is not just the cases "
            "that this score sent to review.",
            "--declare-no-selection-bias",
            metavar="NAME",
        ),
    ] = None,
    mode: Annotated[
        Literal["conservative", "standard", "exploratory"],
        _protocol("The set of thresholds; standard by default."),
    ] = "standard",
    policy: Annotated[
        list[str] | None,
        _protocol("Override a threshold, as in max_drop=0.03. Repeatable.", metavar="NAME=VALUE"),
    ] = None,
    method: Annotated[
        int | None,
        _protocol(
            "How intervals are made: 2 (the default), or 1 for the bootstrap.", metavar="1|2"
        ),
    ] = None,
    seed: Annotated[int | None, _protocol("Of every random draw; 2026 by default.")] = None,
    rescore: Annotated[
        str | None,
        _protocol(
            "Re-runs your pipeline on shuffled labels, for check 2.", metavar="MODULE:FUNCTION"
        ),
    ] = None,
    storage: Annotated[
        str | None, _protocol("Count rounds, in this folder or URL.", metavar="ROOT")
    ] = None,
    name: Annotated[str | None, _protocol("The sample's name; the file's by default.")] = None,
    reason: Annotated[str | None, _protocol("Why the settings differ from round one's.")] = None,
    decimal: shared.Decimal = None,
    date_format: shared.DateFormat = None,
    date_origin: shared.DateOrigin = None,
    missing_scores: shared.MissingScores = None,
    event_labels: shared.EventLabels = None,
    non_event_labels: shared.NonEventLabels = None,
    unknown_labels: shared.UnknownLabels = None,
    blank_is_non_event: shared.BlankIsNonEvent = False,
    time_zone: shared.TimeZone = None,
    stored_in_utc: shared.StoredInUtc = False,
    encoding: shared.Encoding = None,
    delimiter: shared.Delimiter = None,
    escape: shared.Escape = None,
    row_names: shared.RowNames = False,
    sheet: shared.Sheet = None,
    cutoff: Annotated[float | None, _figure("The score from which you flag cases.")] = None,
    decline_cutoff: Annotated[float | None, _figure("The one from which you decline them.")] = None,
    review_cost: Annotated[float | None, _figure("What one review costs.")] = None,
    review_efficacy: Annotated[
        float | None, _figure("The share of a loss that a review saves.")
    ] = None,
    monthly_volume: Annotated[int | None, _count("Cases scored in a month.")] = None,
    monthly_capacity: Annotated[int | None, _count("Cases that you can review in a month.")] = None,
    currency: Annotated[str | None, _operating("Such as BRL or USD.")] = None,
    daily_cards: Annotated[int | None, _count("The k of card precision.")] = None,
    false_negative_cost: Annotated[
        str | None,
        _operating("A sum, or the word amount.", metavar="NUMBER", parser=number_or_word),
    ] = None,
    false_positive_cost: Annotated[float | None, _figure("What a false alarm costs.")] = None,
    true_positive_cost: Annotated[float | None, _figure("What a caught event costs.")] = None,
    true_negative_cost: Annotated[float | None, _figure("What a passed non-event costs.")] = None,
    best_by: Annotated[
        str | None, _operating("Find the best cut-off by this metric, such as f1.")
    ] = None,
    constraint: Annotated[
        str | None, _operating("A bound on that cut-off, such as 'tpr>=0.8'.")
    ] = None,
    as_json: AsJson = False,
    report: Annotated[
        Path | None, _output("Write the reports and the threshold table here.", metavar="DIR")
    ] = None,
    full_threshold_table: Annotated[
        bool,
        _output(
            "Write a row for every distinct score, not a thousand at most.",
            "--full-threshold-table",
        ),
    ] = False,
    language: Annotated[Literal["en", "pt"], _output("Of the reports; en by default.")] = "en",
) -> None:
    """Judge the score in one file.

    Exits 0 for certified, 1 for any other verdict, 2 for unusable input and 3 for a crash.
    """
    flags = given(locals())
    from .one_sample import validate_file

    raise typer.Exit(0 if validate_file(flags).verdict == "certified" else 1)
