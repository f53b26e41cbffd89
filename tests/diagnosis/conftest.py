import numpy as np
import pytest

from dagster_bancada.core.synthetic.months import simulate_months
from dagster_bancada.core.synthetic.segments import with_segments


@pytest.fixture(scope="session")
def periods():
    """Two months of reference and a third like them, with 600 events each and 24 segments."""
    random = np.random.default_rng(1)
    months = simulate_months([0.85] * 3, random, rows=10_000, customers=5000, event_rate=0.06)
    frame = with_segments(months, random).drop(columns="case").astype({"channel": object})
    return frame[:20_000], frame[20_000:]
