"""Writing a model's pages from its timeline. A month's are rewritten when they go out of date."""

from contextlib import suppress

from ..core.monitoring.calendar import add_months
from ..core.monitoring.history import Judgement
from ..core.sample import Sample
from ..errors import StorageError
from ..reports import Dossier, Report, render_index
from ..reports.files import report_files
from ..storage.rows import digest
from .model import Model
from .samples import bench_of
from .watching import outlook


def shown(model: Model, month: str) -> str:
    """Return a version of what a month's pages say that can change after they are written."""
    timeline, decisions = model.timeline, model.history.decisions
    hashed = digest(
        timeline.judgements[month].fingerprint,
        timeline.standings[month].model_dump(mode="json"),
        [each.number for each in decisions.acknowledgements_of(month)],
        timeline.signatures(month),
        model.settings.languages,
        has_next(model, month),
        max((each for each in timeline.judgements if each < month), default=None),
    )
    return f"{timeline.judgements[month].number}-{hashed[:12]}"


def has_next(model: Model, month: str) -> bool:
    """Tell whether the month after has a verdict or is due one, so that a page may link to it."""
    after = add_months(month, 1)
    return after in model.history.judgements or after in model.months_through(model.last_mature())


def outdated_pages(model: Model) -> list[str]:
    marks = model.ledger.pages.shown()
    return [m for m in model.timeline.judgements if marks.get(m) != {shown(model, m)}]


def publish(model: Model) -> None:
    """Bring the index up to date, and the pages of each month that no longer show its standing."""
    unwritten = model.ledger.pages.unwritten(model.history.judgements.values())
    for month in outdated_pages(model):
        publish_month(model, month, _sample(model, month) if month in unwritten else None)
    settings = model.settings
    for name, page in render_index(
        settings.name,
        model.timeline,
        settings.languages,
        assumptions=model.assumptions,
        outlook=outlook(model),
        days=model.ledger.days,
    ).items():
        model.ledger.pages.write(name, page.encode())


def _sample(model: Model, month: str) -> Sample | None:
    judged = model.history.judgements[month]
    with suppress(StorageError):  # Rows that are gone leave the month without its tables.
        rows, columns = judged.window.rows, judged.result.columns
        return bench_of(model.ledger, rows, columns, judged.protocol).sample
    return None


def publish_month(model: Model, month: str, sample: Sample | None = None) -> dict[str, str]:
    """Write a month's pages, and return its key charts. Given its cases, write its tables too."""
    pages, settings = model.ledger.pages, model.settings
    replaced = pages.shown().get(month, ())
    dossier = Dossier.of_month(
        model.timeline,
        month,
        earlier=model.ledger.readable(Judgement, month)[:-1],
        has_next=has_next(model, month),
        languages=settings.languages,
        full_threshold_table=settings.full_threshold_table,
        days=model.ledger.days,
    )
    reports = [Report(dossier, language) for language in settings.languages]
    for name, content in report_files(reports, sample):
        pages.write(f"{month}/{name}", content)
    pages.mark(month, shown(model, month), replaced)
    return reports[0].key_charts()
