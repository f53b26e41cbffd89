"""`alert`: where the month stands, and the alerts that it raises."""

import dagster as dg

from ..core.monitoring.alerts import Alert
from ..pipeline.alerts import alerts_of
from ..pipeline.history import stored_history
from ..pipeline.judging import current_result
from .layout import Layout, Outputs
from .metadata import Metadata, record_schema, sentences, standing_outcome


def alert_asset(layout: Layout) -> dg.AssetsDefinition:
    description = (
        "The month's standing, and the alerts that it raises. The alerts sensor sends them, and "
        "does so even if this step never runs."
    )
    deps = ["verdict", "diagnosis", "falsification", "score_shift"]
    checks = {"standing": "The score is certified, and nothing qualifies that."}

    @layout.asset(
        "alert",
        layout.spec("alert", description, deps, metadata=record_schema(Alert)),
        check_specs=layout.checks("alert", checks),
    )
    def alert(context: dg.AssetExecutionContext) -> Outputs:
        with layout.window(context) as window:
            month, history = current_result(window).month, stored_history(window.model)
            raised = [each for each in alerts_of(window.model, history) if each.month == month]
        standing = history.standings[month]
        lead = ". ".join(standing.headlines())
        said: Metadata = {f"{a.kind} ({a.severity})": sentences(a.findings) for a in raised}
        yield dg.MaterializeResult(
            metadata={
                "dagster/row_count": len(raised),
                "standing": standing.state,
                "next": " ".join(standing.steps()),
                **said,
            },
            check_results=[standing_outcome(layout.key("alert"), "standing", standing, lead, {})],
        )

    return alert
