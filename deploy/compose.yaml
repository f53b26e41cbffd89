# See docs/operations.md. Settings and secrets come from .env: start from env.example.
name: bancada

x-instance: &instance
  POSTGRES_HOST: postgres
  POSTGRES_PORT: "5432"
  POSTGRES_DB: dagster
  POSTGRES_USER: dagster
  POSTGRES_PASSWORD: &postgres-password ${POSTGRES_PASSWORD:?set it in deploy/.env}

x-health: &health
  interval: 30s
  timeout: 30s
  retries: 3
  start_period: 2m

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-dagster: &dagster
  <<: *service
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: *instance

# Only the services that run the models see their data, results and secrets.
x-models: &models
  <<: *dagster
  env_file: .env
  environment:
    <<: *instance
    BANCADA_EXECUTOR: ${BANCADA_EXECUTOR:-celery}
    BANCADA_STORAGE: ${BANCADA_STORAGE:-/var/lib/bancada}
    CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379/0
    CELERY_RESULT_BACKEND: redis://:${REDIS_PASSWORD:?set it in deploy/.env}@redis:6379/1
  volumes:
    - ./models:/opt/bancada/models:ro
    - results:/var/lib/bancada
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  postgres:
    <<: *service
    image: postgres:17
    environment:
      POSTGRES_DB: dagster
      POSTGRES_USER: dagster
      POSTGRES_PASSWORD: *postgres-password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      # Over TCP, which stays closed while the image is still creating the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432"]
      interval: 5s

  # It holds only steps on their way, which a retry sends again, so nothing is saved.
  redis:
    <<: *service
    image: redis:7
    command:
      [redis-server, --bind, 0.0.0.0, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 5s

  # Creates or upgrades Dagster's tables once, before the others can race to do it.
  migrate:
    <<: *dagster
    restart: "no"
    command: [dagster, instance, migrate]
    depends_on:
      postgres: {condition: service_healthy}

  code:
    <<: *models
    # Unlike `dagster api grpc`, this server reads the models again when the UI reloads it.
    command: [dagster, code-server, start, --python-file, location.py, --host, 0.0.0.0, --port, "4000"]
    healthcheck:
      <<: *health
      test: [CMD, dagster, api, grpc-health-check, --host, 127.0.0.1, --port, "4000"]

  worker:
    <<: *models
    # One step at a time, each in a new process, which reads the models again and frees its memory.
    command:
      - sh
      - -c
      - >-
        exec celery --app worker worker --hostname celery@$$HOSTNAME --loglevel INFO
        --concurrency 1 --prefetch-multiplier 1 --disable-prefetch --max-tasks-per-child 1
    deploy:
      replicas: ${BANCADA_WORKERS:-2}
    stop_grace_period: 10m
    healthcheck:
      <<: *health
      test: [CMD, sh, -c, "celery inspect ping --timeout 15 --destination celery@$$HOSTNAME"]

  webserver:
    <<: *dagster
    command: [dagster-webserver, --workspace, workspace.yaml, --host, 0.0.0.0, --port, "3000"]
    # The UI has no login, and whoever reaches it can start and delete runs. Keep it on loopback.
    ports:
      - 127.0.0.1:${BANCADA_UI_PORT:-3000}:3000
    depends_on:
      code: {condition: service_healthy}
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:3000/server_info")

  daemon:
    <<: *dagster
    command: [dagster-daemon, run, --workspace, workspace.yaml]
    depends_on:
      code: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, dagster-daemon, liveness-check]

volumes:
  postgres:
  results:
