# The Dagster instance that every service shares.
telemetry:
  enabled: false
nux:
  enabled: false

storage:
  postgres:
    postgres_db:
      # Without the driver's name, SQLAlchemy looks for psycopg 3.
      scheme: postgresql+psycopg2
      hostname: {env: POSTGRES_HOST}
      port: {env: POSTGRES_PORT}
      db_name: {env: POSTGRES_DB}
      username: {env: POSTGRES_USER}
      password: {env: POSTGRES_PASSWORD}

concurrency:
  runs:
    max_concurrent_runs: 4
  # Counted by step, one that was killed would keep its place in the pool bancada_reads.
  pools:
    granularity: run

# A crash or a storage fault is retried. A step that refuses its input tags its run not to be.
run_retries:
  enabled: true
  max_retries: 2

# leases.py notices a dead worker. The time limit is for a run that lost Redis or its own process.
run_monitoring:
  enabled: true
  max_runtime_seconds: 7200
  start_timeout_seconds: 300
  poll_interval_seconds: 15

# The services share no disk. What a step prints stays in its container's log.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

retention:
  sensor:
    purge_after_days: {skipped: 7, failure: 90, success: -1}
