"""Writes the example model's year of simulated transactions. The score decays in October."""

import sys

import numpy as np

from dagster_bancada.core.synthetic.months import simulate_months

year = simulate_months([0.88] * 9 + [0.68] * 3, np.random.default_rng(2026), start="2025-01")
year.to_parquet(sys.argv[1], index=False)
