"""The jobs `ack` and `sign`, which a person launches from Dagster's Launchpad."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import dagster as dg
from pydantic import Field

from ..core.monitoring.decisions import Decision
from ..errors import BancadaError
from ..pipeline.decisions import acknowledge, sign
from ..pipeline.model import Model
from .layout import Layout
from .metadata import link
from .standing_assets import report_standing

# A retry would record the decision twice.
_ONCE = {"dagster/max_retries": "0"}


class _Declaration(dg.Config):
    month: str = Field(description="Such as 2026-01.")
    by: str = Field(description="Your name or role. It is a declaration, not an authentication.")
    note: str = Field(description="What you decided, and why.")


class AckConfig(_Declaration):
    until: str | None = Field(
        default=None, description='The last quiet day of a degradation, in quotes: "2026-09-30".'
    )
    accept: bool = Field(default=False, description="Make the lower level the baseline.")


class SignConfig(_Declaration):
    decision: Literal["approve", "conditional", "reject"]
    fingerprint: str | None = Field(
        default=None, description="Sign only this result, as named at the foot of its page."
    )


def decision_jobs(layout: Layout) -> list[dg.JobDefinition]:
    @dg.op(name=layout.named("record_ack"))
    def record_ack(context: dg.OpExecutionContext, config: AckConfig) -> None:
        with _model(layout) as model:
            _observe(context, layout, model, "alert", acknowledge(model, **config.model_dump()))

    @dg.op(name=layout.named("record_signature"))
    def record_signature(context: dg.OpExecutionContext, config: SignConfig) -> None:
        with _model(layout) as model:
            _observe(context, layout, model, "verdict", sign(model, **config.model_dump()))

    @dg.job(name=layout.named("ack"), executor_def=dg.in_process_executor, tags=_ONCE)
    def ack_job() -> None:
        """Record who took a month's alerts, and what they decided."""
        record_ack()

    @dg.job(name=layout.named("sign"), executor_def=dg.in_process_executor, tags=_ONCE)
    def sign_job() -> None:
        """Bind a validator's decision to a month's latest result."""
        record_signature()

    return [ack_job, sign_job]


@contextmanager
def _model(layout: Layout) -> Iterator[Model]:
    try:
        yield Model(layout.settings)
    except BancadaError as error:
        raise dg.Failure(str(error), metadata={"bad_input": True}, allow_retries=False) from None


def _observe(
    context: dg.OpExecutionContext, layout: Layout, model: Model, asset: str, decision: Decision
) -> None:
    """Show the decision in the asset's events, and the standing that it leaves."""
    shown = decision.model_dump(mode="json", include={"by", "note", "decision", "until"})
    metadata = {name: dg.MetadataValue.text(value) for name, value in shown.items() if value}
    context.log_event(
        dg.AssetObservation(
            layout.key(asset),
            partition=decision.month,
            metadata={**metadata, "dashboard": link(model, "index.html")},
        )
    )
    report_standing(context.instance, layout, model)
