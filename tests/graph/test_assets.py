"""The asset graph, through the real Dagster and Great Expectations."""

import re
import sqlite3
from contextlib import closing

import dagster as dg
import pandas as pd
import pytest
from scenario import BAD, COLUMNS, GOOD, SILENT, Scenario, months_of
from warehouse import in_sqlite

from dagster_bancada import build_definitions
from dagster_bancada.core import POPULATION_COLUMNS, population, validate
from dagster_bancada.core.protocol import VERDICT_OF
from dagster_bancada.graph.layout import READS_POOL

FALL = months_of(GOOD, BAD)


def run(scenario, month, *assets, instance=None, upstream=()):
    definitions = dg.Definitions.merge(
        build_definitions(scenario.settings), dg.Definitions(assets=upstream)
    )
    job = definitions.resolve_job_def("fraud_monthly")
    keys = job.asset_layer.executable_asset_keys
    return job.execute_in_process(
        SILENT,
        partition_key=month,
        instance=instance,
        raise_on_error=False,
        asset_selection=[key for key in keys if key.path[-1] in (assets or key.path)],
    )


def checks_of(result):
    """By name. The month's `standing` is filed under its asset's name, `alert`."""
    return {
        "alert" if check.asset_key.path[-1] == "alert" else check.check_name: check
        for check in result.get_asset_check_evaluations()
    }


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
    assert (checks["sample_size"].passed, checks["certified"].passed) == (True, False)
    assert {check.partition for name, check in checks.items() if name != "standing"} == {"2025-02"}
    for name in ("executive_page", "full_report", "data_docs", "dashboard"):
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


def test_a_check_that_cannot_run_is_not_declared(tmp_path):
    def declared(**settings):
        assets = build_definitions(Scenario(tmp_path, **settings).settings).assets
        return {key.name for asset in assets for key in asset.check_keys}

    bare = declared(columns={role: COLUMNS[role] for role in ("score", "outcome", "date")})
    more = COLUMNS | {"outcome_at": "known", "challenger_scores": ["rival"]}
    full = declared(columns=more, operating={"cutoff": 1.0})
    assert full - bare >= {"stability", "challenger", "young_labels", "cutoff_shift"}
    assert "ablation" not in full


def test_a_sound_first_month_fails_no_check_for_lack_of_a_past(tmp_path):
    checks = checks_of(run(Scenario(tmp_path, FALL), "2025-01"))
    assert [name for name, check in checks.items() if not check.passed] == []
    assert not {"reference_gate", "score_shift"} & set(checks)


def test_every_view_gives_the_one_answer(degraded):
    scenario, result, _ = degraded
    lead, reports = scenario.timeline.standing.lead, scenario.folder / "store/fraud/reports"
    assert lead.headline() == "The score has decayed"
    for asset in ("verdict", "alert", "standing"):
        assert lead.findings[0].text() in metadata_of(result, asset)["answer"].value
    for check in ("certified", "alert", "standing"):
        assert checks_of(result)[check].description.startswith(f"### {lead.headline()}")
    for page in ("index.html", "2025-02/executive.en.html", "2025-02/report.en.html"):
        assert lead.headline() in (reports / page).read_text()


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
    stored = scenario.timeline.judgements["2025-02"].result
    assert (received["verdict"], received["all"]) == (stored, {"2025-02": stored})
    assert (len(received["scores"]), len(received["validation_sample"])) == (1500, 3000)
    assert "degradation" in [alert.kind for alert in received["alert"]]
    assert (received["standing"].state, received["reference"].last) == ("degradation", "2025-01")


def test_the_source_is_a_node_that_shows_no_secret(tmp_path):
    query = {"url": "postgresql://reader:hunter2@warehouse.example/db", "query": "select 1"}
    data = {"scores": "https://reader:hunter2@files.example/s.csv?key=hunter2", "outcomes": query}
    specs = build_definitions(Scenario(tmp_path, data=data).settings).resolve_all_asset_specs()
    named = {spec.key.path[-1]: spec for spec in specs}
    assert named["scores_source"].key in [dep.asset_key for dep in named["scores"].deps]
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
    drop = scenario.timeline.judgements["2025-02"].result.temporal.drop
    for metadata in (metadata_of(result, "temporal_drift"), checks_of(result)["temporal"].metadata):
        assert metadata["drop"] == dg.FloatMetadataValue(drop.estimate)
        assert metadata["drop_low"] == dg.FloatMetadataValue(drop.low)


def test_every_asset_has_a_description_and_a_months_data_has_a_schema_and_a_row_count(degraded):
    scenario, result, _ = degraded
    specs = {
        spec.key.path[-1]: spec
        for spec in build_definitions(scenario.settings).resolve_all_asset_specs()
    }
    for name, spec in specs.items():
        assert spec.description
        if name not in ("source", "early_warning", "watch", "standing", "reference", "report"):
            metadata = {**spec.metadata, **metadata_of(result, name)}
            assert {"dagster/column_schema", "dagster/row_count"} <= set(metadata), name


@pytest.mark.slow
@pytest.mark.parametrize("name", ["high", "fading"])
def test_the_assets_agree_with_validate(tmp_path, name):
    frame, columns = population(name), POPULATION_COLUMNS.model_dump(exclude_defaults=True)
    settings = {"columns": columns, "start": "2025-08", "window_months": 6, "mode": "standard"}
    scenario = Scenario(tmp_path, frame, **settings)
    assert run(scenario, "2026-01", "verdict").success
    stored = scenario.timeline.judgements["2026-01"].result
    direct = validate(frame, POPULATION_COLUMNS, declared_by="tests")
    for part in ("verdict", "auroc", "checks"):
        assert getattr(stored, part) == getattr(direct, part)


def test_no_selection_of_assets_bypasses_the_gate_or_uses_old_rows(tmp_path):
    scenario = Scenario(tmp_path, FALL)
    scenario.judge(1)
    scenario.save(FALL.assign(score=FALL.outcome))
    alone = run(scenario, "2025-01", "signal")
    assert (alone.success, checks_of(alone), scenario.states()) == (True, {}, ["leakage"])
    assert "p" not in metadata_of(alone, "signal")
    (tmp_path / "scored.parquet").unlink()
    assert "no file" in failure_of(run(scenario, "2025-01", "verdict"))


@pytest.mark.parametrize("is_freed", [True, False])
def test_a_locked_database_is_tried_again(tmp_path, monkeypatch, is_freed):
    url = in_sqlite(tmp_path / "warehouse.db", scored=FALL)
    scenario = Scenario(tmp_path, data={"url": f"{url}?timeout=0", "query": "select * from scored"})
    monkeypatch.setattr("dagster_bancada.graph.layout.SECONDS_BEFORE_RETRIES", (0, 0, 0))

    def on_event(event):
        if is_freed and event.is_dagster_event and event.dagster_event.is_step_up_for_retry:
            writer.rollback()

    with (
        dg.DagsterInstance.ephemeral() as instance,
        closing(sqlite3.connect(tmp_path / "warehouse.db")) as writer,
    ):
        writer.execute("begin exclusive")
        handle = instance.handle_new_event
        monkeypatch.setattr(
            instance, "handle_new_event", lambda e, **k: (on_event(e), handle(e, **k))
        )
        result = run(scenario, "2025-01", "scores", instance=instance)
        tags = instance.get_run_by_id(result.run_id).tags
    retries = sum(event.is_step_up_for_retry for event in result.all_events)
    assert (result.success, retries) == ((True, 1) if is_freed else (False, 3))
    assert is_freed or "locked" in failure_of(result)
    assert "dagster/retry_on_asset_or_op_failure" not in tags


def test_every_step_that_reads_the_source_is_in_the_pool(tmp_path):
    assets = build_definitions(Scenario(tmp_path).settings).assets
    source = dg.AssetKey(["fraud", "source"])
    readers = [each for each in assets if source in each.dependency_keys]
    assert [each.op.pool for each in readers] == [READS_POOL] * 3


@pytest.mark.slow
def test_an_empty_month_gets_a_verdict_and_a_report(tmp_path):
    scenario = Scenario(tmp_path, FALL, end="2025-03")
    assert metadata_of(run(scenario, "2025-03"), "report")["verdict"].value == "insufficient_sample"


def test_a_crash_inside_great_expectations_fails_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr("dagster_bancada.core.bench.null_aurocs", lambda *_: 1 / 0)
    scenario = Scenario(tmp_path, FALL)
    assert not run(scenario, "2025-01").success
    assert scenario.timeline.judgements == {}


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
