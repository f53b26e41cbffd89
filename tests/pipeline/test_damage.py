"""Work left undone and damaged files are reported, and a run repairs what it can."""

import shutil

import pytest
import yaml
from scenario import GOOD, Scenario, months_of


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    scenario = Scenario(tmp_path_factory.mktemp("finished"), months_of(GOOD))
    scenario.judge(1)
    scenario.change(no_selection_bias_declared_by="Model risk")
    assert scenario.judge(1, whole=True).number == 2
    scenario.deliver()
    assert scenario.problems() == []
    return scenario


@pytest.fixture
def scenario(finished, tmp_path):
    shutil.copytree(finished.folder, tmp_path, dirs_exist_ok=True)
    return Scenario(tmp_path, **yaml.safe_load(finished.config.read_text()))


def cut_short(scenario, pattern):
    files = list(scenario.folder.glob(f"store/fraud/{pattern}"))
    assert files
    for file in files:
        file.write_bytes(file.read_bytes()[:40])


@pytest.mark.parametrize(
    "pattern",
    [
        "protocols/*",
        "plans/*",
        "rounds/*/*",
        "results/*/0001.json",
        "results/*/0002.json",
        "annexes/*/*",
        "rows/*/*",
        "loads/*/gate*",
        "loads/*/scores*",
        "work/*/signal.json",
        "shifts/*",
        "done/*",
    ],
)
def test_status_names_any_damaged_file(bancada, scenario, pattern):
    cut_short(scenario, pattern)
    status = bancada("status", scenario.config)
    assert (status.code, "is damaged" in status.out, "up to date" in status.out) == (1, True, False)


@pytest.mark.slow
def test_a_run_repairs_damaged_rows_and_scratch_files(bancada, scenario):
    cut_short(scenario, "rows/*/*")
    cut_short(scenario, "loads/*/*")
    broken = bancada("verify", scenario.config)
    assert (broken.code, "is damaged" in broken.err, "Traceback" in broken.err) == (2, True, False)
    assert bancada("run", scenario.config, "--only-due").code == 0
    assert (scenario.problems(), bancada("verify", scenario.config).code) == ([], 0)


@pytest.mark.slow
def test_a_month_is_done_only_once_its_pages_are(bancada, scenario):
    scenario.change(no_selection_bias_declared_by="Internal audit")
    scenario.judge(1)
    assert scenario.problems() == ["Judged, but with no report: 2025-01."]
    assert bancada("run", scenario.config, "--only-due").code == 0
    assert scenario.problems() == []
    shutil.rmtree(scenario.folder / "store/fraud/reports")
    assert scenario.problems() == ["Judged, but with no report: 2025-01."]


@pytest.mark.parametrize("number", [1, 2])
def test_a_deleted_result_is_missed(bancada, scenario, number):
    (scenario.folder / f"store/fraud/results/2025-01/{number:04}.json").unlink()
    verified = bancada("verify", scenario.config)
    assert (verified.code, f"2025-01 #{number}: DELETED" in verified.out) == (1, True)
    assert f"#{number} of 2025-01 was deleted" in scenario.problems()[0]
