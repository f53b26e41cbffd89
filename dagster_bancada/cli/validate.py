"""The flags of `bancada validate`. Each takes the name of the setting that it fills."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from .console import AsJson


def _flags(panel: str) -> Any:
    def flag(help: str, *names: str, metavar: str | None = None) -> Any:
        return typer.Option(
            *names, help=help, metavar=metavar, rich_help_panel=panel, show_default=False
        )

    return flag


def _column(help: str, *names: str) -> Any:
    return _flags("Columns")(help, *names, metavar="COL")


_protocol, _reading, _output = _flags("Protocol"), _flags("Reading the file"), _flags("Output")
_operating = _flags("Operating point (no figure is assumed for you)")


def validate(
    file: Annotated[
        str, typer.Argument(help="CSV, TSV, .csv.gz, xlsx, or a Parquet file or folder.")
    ],
    score: Annotated[str, _column("The score.")],
    outcome: Annotated[str, _column("Whether the case was an event, such as a fraud.")],
    amount: Annotated[str | None, _column("The amount. Check 7 needs it.")] = None,
    group: Annotated[str | None, _column("The customer. Intervals resample it.")] = None,
    date: Annotated[str | None, _column("The case's own date. Check 8 needs it.")] = None,
    case_id: Annotated[str | None, _column("The case's id. Repeats are refused.")] = None,
    scored_at: Annotated[str | None, _column("When the score was made.")] = None,
    outcome_at: Annotated[str | None, _column("When the outcome became known.")] = None,
    source: Annotated[str | None, _column("The channel, country or acquirer.")] = None,
    ablated_score: Annotated[
        str | None, _column("The score with its intended signal masked.")
    ] = None,
    similarity: Annotated[str | None, _column("Similarity to the training set.")] = None,
    challenger_scores: Annotated[
        list[str] | None, _column("A rival score. Repeatable.", "--challenger")
    ] = None,
    features: Annotated[
        list[str] | None, _column("A column that --rescore reads. Repeatable.", "--feature")
    ] = None,
    lower_is_riskier: Annotated[
        bool, _column("A lower score means more risk.", "--lower-is-riskier")
    ] = False,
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
    decimal: Annotated[str | None, _reading("The decimal mark: . or ,")] = None,
    date_format: Annotated[str | None, _reading("Such as DD/MM/YYYY or %m/%d/%Y.")] = None,
    event_labels: Annotated[
        list[str] | None, _reading("An outcome that is an event. Repeatable.", "--event-label")
    ] = None,
    non_event_labels: Annotated[
        list[str] | None, _reading("One that is not. Repeatable.", "--non-event-label")
    ] = None,
    unknown_labels: Annotated[
        list[str] | None, _reading("One that is not known. Repeatable.", "--unknown-label")
    ] = None,
    time_zone: Annotated[
        str | None, _reading("In which days are counted, such as America/Sao_Paulo.")
    ] = None,
    encoding: Annotated[str | None, _reading("Such as utf-8 or cp1252.")] = None,
    delimiter: Annotated[str | None, _reading("One character, or the word tab.")] = None,
    sheet: Annotated[str | None, _reading("A workbook's sheet, by name or number.")] = None,
    cutoff: Annotated[float | None, _operating("The score from which you flag cases.")] = None,
    review_cost: Annotated[float | None, _operating("What one review costs.")] = None,
    review_efficacy: Annotated[
        float | None, _operating("The share of a loss that a review saves.")
    ] = None,
    monthly_volume: Annotated[int | None, _operating("Cases scored in a month.")] = None,
    monthly_capacity: Annotated[
        int | None, _operating("Cases that you can review in a month.")
    ] = None,
    currency: Annotated[str | None, _operating("Such as BRL or USD.")] = None,
    daily_cards: Annotated[int | None, _operating("The k of card precision.")] = None,
    false_negative_cost: Annotated[str | None, _operating("A sum, or the word amount.")] = None,
    false_positive_cost: Annotated[float | None, _operating("What a false alarm costs.")] = None,
    true_positive_cost: Annotated[float | None, _operating("What a caught event costs.")] = None,
    true_negative_cost: Annotated[
        float | None, _operating("What a passed non-event costs.")
    ] = None,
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
    language: Annotated[Literal["en", "pt"], _output("Of the reports; en by default.")] = "en",
) -> None:
    """Judge the score in one file.

    Exits 0 for certified, 1 for any other verdict, 2 for unusable input and 3 for a crash.
    """
    flags = {flag: value for flag, value in locals().items() if value is not None and value != []}
    from .one_sample import validate_file

    raise typer.Exit(0 if validate_file(flags).verdict == "certified" else 1)
