"""The one use of `add_run_tags`. Dagster does not document it, nor any other way to tag a run
that exists. `pyproject.toml` bounds Dagster's minor version, and the sensors' tests hold it."""

import dagster as dg


def tag_run(instance: dg.DagsterInstance, run: dg.DagsterRun, name: str, value: str) -> None:
    instance.add_run_tags(run.run_id, {name: value})


def forbid_retry(instance: dg.DagsterInstance, run: dg.DagsterRun) -> None:
    """A step's `allow_retries` binds only its own retries, not those of the whole run."""
    tag_run(instance, run, "dagster/retry_on_asset_or_op_failure", "false")
