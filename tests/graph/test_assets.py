"""The asset graph, through the real Dagster and Great Expectations."""

import re

import dagster as dg
import pandas as pd
import pytest
from scenario import AFTER_THE_VERDICT, BAD, GOOD, Scenario, months_of

from dagster_bancada import build_definitions
from dagster_bancada.core import POPULATION_COLUMNS, Policy, population, validate
from dagster_bancada.core.protocol import VERDICT_OF
from dagster_bancada.core.synthetic.populations import RECIPES

FALL = months_of(GOOD, BAD)


def run(scenario, month, *assets, instance=None, upstream=(), but=()):
    definitions = dg.Definitions.merge(
        build_definitions(scenario.settings), dg.Definitions(assets=upstream)
    )
    job = definitions.resolve_job_def("fraud_monthly")
    keys = [key for key in job.asset_layer.executable_asset_keys if key.path[-1] not in but]
    return job.execute_in_process(
        partition_key=month,
        instance=instance,
        raise_on_error=False,
        asset_selection=[key for key in keys if key.path[-1] in (assets or key.path)],
    )


def checks_of(result):
    return {check.check_name: check for check in result.get_asset_check_evaluations()}


def metadata_of(result, asset):
    (event,) = (
        e for e in result.get_asset_materialization_events() if e.asset_key.path[-1] == asset
    )
    return event.materialization.metadata


def failure_of(result):
    return result.get_step_failure_events()[0].step_failure_data.user_failure_data.description


@pytest.fixture(scope="module")
def degraded(tmp_path_factory):
    scenario = Scenario(
        tmp_path_factory.mktemp("degraded"),
        FALL,
        report_url="http://127.0.0.1:3001",
        full_threshold_table=True,
    )
    with dg.DagsterInstance.ephemeral() as instance:
        yield scenario, run(scenario, "2025-02", instance=instance), instance


def test_a_refusal_is_a_green_run_with_a_red_check_and_a_report(degraded):
    scenario, result, _ = degraded
    checks = checks_of(result)
    assert result.success
    assert set(VERDICT_OF) <= set(checks)
    assert (checks["temporal"].passed, checks["temporal"].severity) == (
        False,
        dg.AssetCheckSeverity.ERROR,
    )
    assert checks["prevalence"].severity == dg.AssetCheckSeverity.WARN
    assert (checks["sample_size"].passed, checks["certified"].passed) == (True, False)
    assert {check.partition for check in checks.values()} == {"2025-02"}
    for name in ("executive_page", "full_report", "data_docs", "all_months"):
        page = metadata_of(result, "report")[name].url.removeprefix("http://127.0.0.1:3001/")
        assert (scenario.folder / "store/fraud/reports" / page).is_file()


def test_every_link_between_the_pages_leads_to_a_file(degraded):
    folder = degraded[0].folder / "store/fraud/reports"
    links = {
        page: {
            (page.parent / to).resolve() for to in re.findall(r'href="([^#"]+)', page.read_text())
        }
        for page in (folder / "index.html", *folder.glob("2025-02/**/*.html"))
    }
    assert all(target.is_file() for targets in links.values() for target in targets)
    back = (folder / "2025-02/executive.en.html").resolve()
    assert back in links[folder / "2025-02/data-docs/window/index.html"]


def test_what_did_not_run_never_looks_passed(degraded):
    checks = checks_of(degraded[1]).values()
    idle = [c for c in checks if c.metadata["status"].value in ("not_run", "not_applicable")]
    assert {"challenger", "ablation", "reference_gate"} <= {check.check_name for check in idle}
    assert {(check.passed, check.severity) for check in idle} == {
        (False, dg.AssetCheckSeverity.WARN)
    }


def test_every_view_shows_the_one_standing(degraded):
    scenario, result, _ = degraded
    standing, reports = (
        scenario.history.standings["2025-02"],
        scenario.folder / "store/fraud/reports",
    )
    assert standing.state == "degradation"
    for asset in ("verdict", "alert", "report"):
        assert metadata_of(result, asset)["standing"].value == standing.state
    assert standing.headline() == "The score has decayed"
    assert checks_of(result)["certified"].description.startswith("Standing: degradation")
    assert checks_of(result)["standing"].description.startswith(standing.headline())
    for page in ("index.html", "2025-02/executive.en.html", "2025-02/report.en.html"):
        assert standing.headline() in (reports / page).read_text()


def test_a_month_loaded_for_another_is_in_the_lineage(degraded):
    key, instance = dg.AssetKey(["fraud", "scored_outcomes"]), degraded[2]
    made = instance.fetch_materializations(key, limit=5).records
    assert sorted(record.partition_key for record in made) == ["2025-01", "2025-02"]


def test_a_downstream_asset_receives_the_results(degraded):
    scenario, _, instance = degraded
    definitions, received = build_definitions(scenario.settings), {}
    specs = {spec.key.path[-1]: spec for spec in definitions.resolve_all_asset_specs()}
    del specs["source"]

    @dg.asset(
        ins={name: dg.AssetIn(spec.key) for name, spec in specs.items()},
        partitions_def=specs["verdict"].partitions_def,
    )
    def monthly(**values):
        received.update(values)

    @dg.asset(ins={"verdicts": dg.AssetIn(specs["verdict"].key)})
    def overall(verdicts):
        received["all"] = verdicts

    assets = [*definitions.assets, monthly, overall]
    dg.materialize(assets, selection=[monthly], partition_key="2025-02", instance=instance)
    dg.materialize(assets, selection=[overall], instance=instance)
    stored = scenario.history.results["2025-02"].result
    assert (received["verdict"], received["all"]) == (stored, {"2025-02": stored})
    assert (len(received["scores"]), len(received["validation_sample"])) == (1500, 3000)
    assert "degradation" in [alert.kind for alert in received["alert"]]


def test_the_reference_asset_is_not_moved_by_running_an_earlier_month(tmp_path):
    scenario = Scenario(tmp_path, months_of(GOOD, GOOD, GOOD))
    months = ("2025-03", "2025-01")
    shown = [metadata_of(run(scenario, key, but=AFTER_THE_VERDICT), "reference") for key in months]
    assert [each["period"].value for each in shown] == ["2025-01 to 2025-02"] * 2


def test_a_reference_frozen_by_another_step_is_in_the_lineage(tmp_path):
    scenario = Scenario(tmp_path, months_of(GOOD, GOOD), window_months=1)
    with dg.DagsterInstance.ephemeral() as instance:
        run(scenario, "2025-02", "validation_sample", "temporal_drift", instance=instance)
        event = instance.get_latest_materialization_event(dg.AssetKey(["fraud", "reference"]))
    assert event.asset_materialization.metadata["period"].value == "2025-01 to 2025-01"


def test_the_source_is_a_node_that_shows_no_secret(tmp_path):
    query = {"url": "postgresql://reader:hunter2@warehouse.example/db", "query": "select 1"}
    data = {"scores": "https://reader:hunter2@files.example/s.csv?key=hunter2", "outcomes": query}
    specs = build_definitions(Scenario(tmp_path, data=data).settings).resolve_all_asset_specs()
    named = {spec.key.path[-1]: spec for spec in specs}
    assert [dep.asset_key for dep in named["scores"].deps] == [named["scores_source"].key]
    assert named["outcomes_source"].metadata["query"].value == "select 1"
    assert "hunter2" not in repr(specs)


def test_the_threshold_table_is_the_same_in_both_formats(degraded):
    folder = degraded[0].folder / "store/fraud/reports/2025-02"
    parquet, text = (
        pd.read_parquet(folder / "thresholds.parquet"),
        pd.read_csv(folder / "thresholds.csv"),
    )
    assert len(parquet) == FALL.score.nunique() + 1
    pd.testing.assert_frame_equal(parquet, text, check_dtype=False, atol=1e-6)


def test_figures_are_plain_numbers_that_the_ui_can_plot(degraded):
    scenario, result, _ = degraded
    drop = scenario.model.ledger.latest_results()["2025-02"].result.temporal.drop
    for metadata in (metadata_of(result, "temporal_drift"), checks_of(result)["temporal"].metadata):
        assert metadata["drop"] == dg.FloatMetadataValue(drop.estimate)
        assert metadata["drop_low"] == dg.FloatMetadataValue(drop.low)


def test_every_asset_has_a_description_a_schema_and_a_row_count(degraded):
    scenario, result, _ = degraded
    specs = {
        spec.key.path[-1]: spec
        for spec in build_definitions(scenario.settings).resolve_all_asset_specs()
    }
    assert len(specs) == 19
    for name, spec in specs.items():
        assert spec.description
        if name not in ("source", "early_warning"):  # The monthly job makes neither.
            metadata = {**spec.metadata, **metadata_of(result, name)}
            assert {"dagster/column_schema", "dagster/row_count"} <= set(metadata), name


@pytest.mark.parametrize("name", RECIPES)
def test_the_assets_agree_with_validate_on_the_populations(tmp_path, name):
    frame, overrides = (
        population(name),
        {"max_interval_width": 0.15} if name == "borderline" else {},
    )
    columns = POPULATION_COLUMNS.model_dump(exclude_defaults=True)
    scenario = Scenario(
        tmp_path,
        frame,
        columns=columns,
        start="2025-08",
        window_months=6,
        mode="standard",
        policy=overrides,
    )
    assert run(scenario, "2026-01", but=("report", "operating_point")).success
    ledger = scenario.model.ledger
    stored = ledger.with_battery(ledger.latest_results()["2026-01"]).result
    direct = validate(frame, POPULATION_COLUMNS, declared_by="tests", policy=Policy(**overrides))
    assert (stored.verdict, stored.auroc, stored.checks) == (
        direct.verdict,
        direct.auroc,
        direct.checks,
    )
    assert [test.status for test in stored.falsification] == [
        test.status for test in direct.falsification
    ]


def test_a_failed_gate_holds_in_another_run_and_leaves_no_old_figure(tmp_path):
    scenario = Scenario(tmp_path, FALL)
    scenario.judge(1)
    scenario.save(FALL.assign(score=FALL.outcome))
    gate = run(scenario, "2025-01", "scores", "outcomes", "scored_outcomes", "validation_sample")
    assert (gate.success, checks_of(gate)["null_mean"].passed) == (True, False)
    alone = checks_of(run(scenario, "2025-01", "signal"))["permutation_p"]
    assert (alone.passed, alone.severity) == (False, dg.AssetCheckSeverity.ERROR)
    assert "p" not in alone.metadata
    assert "Materialize it" in failure_of(run(scenario, "2025-01", "verdict"))


@pytest.mark.slow
def test_an_empty_month_gets_a_verdict_and_a_report(tmp_path):
    scenario = Scenario(tmp_path, FALL, end="2025-03")
    assert metadata_of(run(scenario, "2025-03"), "report")["verdict"].value == "insufficient_sample"


def test_a_crash_inside_great_expectations_fails_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr("dagster_bancada.core.bench.null_aurocs", lambda *_: 1 / 0)
    scenario = Scenario(tmp_path, FALL)
    assert not run(scenario, "2025-01").success
    assert scenario.model.ledger.latest_results() == {}


def test_upstream_partitions_are_waited_for_and_then_fetched_by_the_sensor(tmp_path, degraded):
    months = dg.MonthlyPartitionsDefinition("2025-01-01", end_date="2025-03-01")

    @dg.asset(key=["warehouse", "scored"], partitions_def=months)
    def scored(context: dg.AssetExecutionContext):
        return FALL[FALL.day.dt.month == int(context.partition_key[5:7])]

    scenario = Scenario(tmp_path, data={"asset": "warehouse/scored"})
    definitions = dg.Definitions.merge(
        build_definitions(scenario.settings), dg.Definitions(assets=[scored])
    )
    with dg.DagsterInstance.ephemeral() as instance:
        for key in months.get_partition_keys():
            dg.materialize([scored], partition_key=key, instance=instance)
        assert "waits for 2025-01" in failure_of(
            run(scenario, "2025-02", instance=instance, upstream=[scored])
        )
        for expected in [("fraud_load", "2025-01")], [("fraud_monthly", "2025-02")], []:
            context = dg.build_sensor_context(instance=instance, definitions=definitions)
            requests = (
                definitions.resolve_sensor_def("fraud_refresh").evaluate_tick(context).run_requests
            )
            assert [(request.job_name, request.partition_key) for request in requests] == expected
            for job, month in expected:
                definitions.resolve_job_def(job).execute_in_process(
                    partition_key=month, instance=instance
                )
    assert (
        scenario.model.ledger.latest_results()["2025-02"].result
        == degraded[0].model.ledger.latest_results()["2025-02"].result
    )


def test_two_unpartitioned_upstream_assets(tmp_path):
    @dg.asset
    def scores():
        return FALL.drop(columns="outcome")

    @dg.asset
    def chargebacks():
        return FALL.loc[FALL.outcome == 1, ["case"]]

    data = {
        "scores": {"asset": "scores"},
        "outcomes": {"asset": "chargebacks"},
        "absent_is_non_event": True,
        "listed_is_event": True,
    }
    with dg.DagsterInstance.ephemeral() as instance:
        dg.materialize([scores, chargebacks], instance=instance)
        loading = ("scores", "outcomes", "scored_outcomes")
        result = run(
            Scenario(tmp_path, data=data),
            "2025-01",
            *loading,
            instance=instance,
            upstream=[scores, chargebacks],
        )
    loaded = metadata_of(result, "scored_outcomes")
    assert (loaded["events"].value, loaded["rows_left_out"].value) == (FALL.outcome[:1500].sum(), 0)


def test_several_models_share_a_code_location(tmp_path):
    models = [
        Scenario(tmp_path / "a", name="cards", retention_months=12),
        Scenario(tmp_path / "b", name="pix", start="2024-03", time_zone="America/Sao_Paulo"),
    ]
    merged = dg.Definitions.merge(*(build_definitions(model.settings) for model in models))
    dg.Definitions.validate_loadable(merged)
    assert {spec.key.path[0] for spec in merged.resolve_all_asset_specs()} == {"cards", "pix"}
    assert merged.resolve_job_def("cards_retention").execute_in_process().success
