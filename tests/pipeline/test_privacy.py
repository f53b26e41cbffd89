"""Nothing that identifies a person leaves `rows/`."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from receivers import webhook
from scenario import BAD, COLUMNS, GOOD, Scenario, months_of

from dagster_bancada import missed_frauds

CARD, ADDRESS = "4111111111111111", "ana.souza@example.com"


def frame_with_a_blind_card():
    frame = months_of(GOOD, GOOD, GOOD)
    theirs = frame.index % 2 == 0
    fallen = months_of(GOOD, GOOD, BAD).score - frame.outcome * (frame.day >= "2025-03") / 2
    return frame.assign(
        score=frame.score.mask(theirs, fallen),
        card=np.where(theirs, CARD, "5500005555555559"),
        email=np.where(theirs, ADDRESS, "joao.lima@example.com"),
        channel=np.where(frame.index % 3 == 0, "app", "=web"),
    )


def test_no_card_or_address_reaches_a_channel_a_page_dagster_or_an_export(bancada, tmp_path):
    with webhook() as hook:
        scenario = Scenario(
            tmp_path,
            frame_with_a_blind_card(),
            segments=["card", "email", "channel"],
            inputs=["email"],
            alerts=hook.url,
            operating={"cutoff": 1.0},
        )
        assert bancada("run", scenario.config, "--from", "2025-03").code == 0
    assert bancada("export", scenario.config, "--output", "copy.zip").code == 0
    files = (each for each in (tmp_path / "store").rglob("*") if each.is_file())
    outside = [each.read_bytes() for each in files if "rows" not in each.parts]
    with zipfile.ZipFile(tmp_path / "copy.zip") as copy:
        outside += map(copy.read, copy.namelist())
        assert not any("mask.key" in name for name in copy.namelist())
    message = next(each["message"] for each in hook.received if "(degradation)" in each["title"])
    outside += [str(hook.received).encode()]
    assert not any(secret.encode() in each for each in outside for secret in (CARD, ADDRESS))
    looked_up = bancada("unmask", scenario.config, re.search(r"masked-\w+", message)[0])
    assert looked_up.out.strip() in (f"card: {CARD}", f"email: {ADDRESS}")
    assert "bancada missed CONFIG 2025-03" in message


@pytest.mark.parametrize("export_holds_it", [True, False])
def test_the_missed_frauds_are_those_that_pandas_finds(bancada, tmp_path, export_holds_it):
    frame = frame_with_a_blind_card()
    scenario = Scenario(
        tmp_path, frame, columns=COLUMNS, segments=["card", "channel"], operating={"cutoff": 1.0}
    )
    if not export_holds_it:
        scenario.judge(2)
        scenario.save(frame[frame.day >= "2025-03"])
    expected = frame[(frame.day.dt.month == 2) & (frame.outcome == 1) & (frame.score < 1)]
    expected = expected.sort_values("amount", ascending=False)
    printed = pd.read_csv(io.StringIO(bancada("missed", scenario.config, "2025-02").out), dtype=str)
    assert printed["case"].tolist() == expected.case.astype(str).tolist()
    assert (set(printed.card), set(printed.channel)) == (set(frame.card), {"app", "'=web"})
    assert missed_frauds(scenario.config, "2025-02").amount.sum() == pytest.approx(
        expected.amount.sum()
    )
