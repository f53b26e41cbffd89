# One image for the code location, the webserver, the daemon and the workers.
# Build it from the repository's root: docker build -f deploy/Dockerfile .
FROM python:3.11-slim-bookworm

ENV PATH=/opt/bancada/venv/bin:$PATH \
    VIRTUAL_ENV=/opt/bancada/venv \
    DAGSTER_HOME=/opt/bancada/home \
    DAGSTER_DISABLE_TELEMETRY=1 \
    GX_ANALYTICS_ENABLED=false \
    PYTHONUNBUFFERED=1

# Without compiled bytecode, every process takes seconds longer to import Great Expectations.
WORKDIR /opt/bancada/source
COPY requirements/image.txt requirements/
RUN python3 -m venv /opt/bancada/venv \
    && /opt/bancada/venv/bin/pip install --quiet --no-cache-dir uv==0.13.15 \
    && uv pip install --quiet --no-cache --compile-bytecode --no-deps -r requirements/image.txt

COPY requirements/dev.txt requirements/
COPY pyproject.toml README.md ./
COPY core core/
COPY expectations expectations/
COPY dagster_bancada dagster_bancada/
RUN uv pip install --quiet --no-cache --compile-bytecode --no-deps \
    --build-constraints requirements/dev.txt . \
    && uv pip check

WORKDIR /opt/bancada
COPY deploy/dagster.yaml home/
COPY deploy/workspace.yaml deploy/location.py deploy/worker.py deploy/leases.py \
    deploy/example_data.py ./
COPY deploy/models/example.yaml models/
RUN python example_data.py example.parquet

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --create-home bancada \
    && install -d -o bancada -g bancada /opt/bancada/home /var/lib/bancada
USER 10001
