"""The `dg` component: a thin layer that hands its YAML to the Python API."""

from dataclasses import dataclass
from typing import Any, Self

import dagster as dg
from pydantic import BaseModel, ValidationError, create_model

from .errors import InputError
from .frozen import Frozen
from .graph import build_definitions
from .settings import ModelSettings

# Any value may be a template, so types are checked once the templates are resolved.
_FIELDS: dict[str, Any] = {
    name: (Any, ... if field.is_required() else None)
    for name, field in ModelSettings.model_fields.items()
}
_Attributes = create_model("BancadaAttributes", __base__=Frozen, **_FIELDS)


class _Scaffolder(dg.Scaffolder[Any]):
    def scaffold(self, request: dg.ScaffoldRequest[Any]) -> None:
        attributes = {
            "name": request.target_path.name.replace("-", "_"),
            "data": "{{ context.project_root }}/data/scored.parquet",
            "columns": {
                "score": "score",
                "outcome": "is_fraud",
                "amount": "amount",
                "group": "customer_id",
                "date": "transaction_date",
            },
            "start": "2026-01",
            # Left blank on purpose: the model does not load until somebody makes the declaration.
            "no_selection_bias_declared_by": "",
            "storage": "{{ context.project_root }}/bancada-data",
            "window_months": 6,
            "label_maturity_days": 90,
            "time_zone": "UTC",
            "alerts": [],
        }
        dg.scaffold_component(request, attributes)


@dg.scaffold_with(_Scaffolder)
@dataclass(frozen=True)
class BancadaComponent(dg.Component):
    """Re-validates a fraud score every month, with eight checks, a report and alerts.

    The attributes are the settings that `bancada run` reads. Relative paths start at `defs.yaml`.
    """

    settings: ModelSettings

    @classmethod
    def get_model_cls(cls) -> type[BaseModel]:
        return _Attributes

    @classmethod
    def load(cls, attributes: BaseModel | None, context: dg.ComponentLoadContext) -> Self:
        written = attributes.model_dump(exclude_unset=True) if attributes else {}
        scope = context.resolution_context.with_scope(
            context={"project_root": context.project_root}
        )
        try:
            return cls(
                ModelSettings.model_validate(scope.at_path("attributes").resolve_value(written))
            )
        except ValidationError as error:
            raise InputError.from_validation(error) from None

    def build_defs(self, context: dg.ComponentLoadContext) -> dg.Definitions:
        folder = context.path if context.path.is_dir() else context.path.parent
        return build_definitions(self.settings.relative_to(folder))
