import pytest
from scenario import COLUMNS, Scenario

from dagster_bancada import ModelSettings
from dagster_bancada.core import InputError


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"window_month": 3}, "window_month: there is no such setting"),
        ({"window_months": 0}, "window_months"),
        ({"name": "../<script>"}, "name: use up to 80 plain letters"),
        ({"start": "May 2018"}, "start: write a month"),
        ({"end": "2024-12"}, "end must not come before start"),
        ({"time_zone": "Sao Paulo"}, "time_zone: 'Sao Paulo' is not a time zone"),
        ({"mode": "strict"}, "mode"),
        ({"policy": {"max_dorp": 0.1}}, "policy.max_dorp"),
        ({"columns": {"score": "s", "outcome": "y"}}, "columns.date is required"),
        ({"no_selection_bias_declared_by": " "}, "selection bias"),
        ({"data": {"scores": "a.csv"}}, "data.outcomes: this setting is required"),
        (
            {"data": {"scores": "a", "outcomes": "b"}, "columns": COLUMNS | {"case_id": None}},
            "case_id",
        ),
        ({"data": {"query": "select 1"}}, "data.url"),
        ({"alerts": ["slak://s3cr3t/s3cr3t"]}, "alerts: Apprise does not understand URL number 1"),
        ({"alerts": ["hooks.example/s3cr3t"]}, "alerts.0: give a URL"),
        ({"report_url": "javascript:alert(1)"}, "report_url"),
    ],
)
def test_a_wrong_setting_fails_at_load_by_name(tmp_path, wrong, named):
    with pytest.raises(InputError) as refusal:
        _ = Scenario(tmp_path, **wrong).settings
    assert named in str(refusal.value)
    assert "s3cr3t" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no settings"),
        ("a: [", "not valid YAML"),
        ("seed: 1\nseed: 2", "given twice"),
        ("start: 2025-13-01", "month"),
    ],
)
def test_a_broken_file_names_its_fault(tmp_path, text, cause):
    (tmp_path / "model.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        ModelSettings.from_yaml(tmp_path / "model.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_as_windows_saves_them(tmp_path, encoding):
    scenario = Scenario(tmp_path, start="2025-1")
    plain = scenario.settings
    scenario.config.write_text(
        scenario.config.read_text().replace("2025-1", "2025-01-01"), encoding, newline="\r\n"
    )
    assert scenario.settings == plain
    assert (plain.start, plain.data) == ("2025-01", str(tmp_path / "scored.parquet"))
