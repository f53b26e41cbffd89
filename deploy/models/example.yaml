# A year of simulated transactions, which the image holds. Remove this file once you have your own.
name: example
data: ../example.parquet
columns: {score: score, outcome: outcome, amount: amount, group: customer, date: day, case_id: case}
start: 2025-01
end: 2025-12
no_selection_bias_declared_by: the simulation, which keeps every case
storage: ${BANCADA_STORAGE}
