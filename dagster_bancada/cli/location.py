"""The code location that `bancada ui` gives to Dagster's servers."""

import os

import dagster as dg

from ..graph import build_definitions
from ..settings import ModelSettings


@dg.definitions
def defs() -> dg.Definitions:
    model = build_definitions(ModelSettings.from_yaml(os.environ["BANCADA_CONFIG"]))
    # One process for a whole month: the steps share one sorted sample, and import GX once.
    return dg.Definitions.merge(model, dg.Definitions(executor=dg.in_process_executor))
