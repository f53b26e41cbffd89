# Included by the root Makefile, which defines PYTHON, UV and COMPILE.
DEPLOY_VENV ?= .venv-deploy

.PHONY: test-deploy lock-deploy

$(DEPLOY_VENV)/.ready: requirements/deploy-test.txt pyproject.toml | $(UV)
	$(UV) venv --quiet --allow-existing --python $(BIN)/python $(DEPLOY_VENV)
	$(UV) pip install --quiet --python $(DEPLOY_VENV)/bin/python -r requirements/deploy-test.txt
	$(UV) pip install --quiet --python $(DEPLOY_VENV)/bin/python --no-deps --no-build-isolation -e .
	touch $@

# Needs Postgres, Redis and docker-compose on PATH: `source .ci/install-servers` puts them there.
test-deploy: $(DEPLOY_VENV)/.ready
	$(DEPLOY_VENV)/bin/pytest -v --durations 8 tests/deploy

lock: lock-deploy

# After the tests' lock, so that the image holds the versions that were tested.
lock-deploy: lock-dev
	$(COMPILE) pyproject.toml --all-extras -c requirements/dev.txt -o requirements/image.txt
	$(COMPILE) pyproject.toml --all-extras requirements/deploy-test.in \
		-c requirements/dev.txt -c requirements/image.txt -o requirements/deploy-test.txt
	$(UV) pip compile --quiet --python-version 3.11 --no-header --no-annotate \
		--resolution lowest-direct pyproject.toml --all-extras requirements/lowest.in \
		-o requirements/lowest.txt
