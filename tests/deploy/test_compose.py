"""What only a container engine would act on, checked without one."""

import re
from pathlib import PurePosixPath

import pytest

from .image import DEPLOY, REPOSITORY, instructions
from .stack import compose_config

PASSWORDS = {"POSTGRES_PASSWORD": "one", "REDIS_PASSWORD": "two"}


@pytest.fixture
def services(tmp_path):
    return compose_config(tmp_path, PASSWORDS | {"RISK_ALERTS": "json://127.0.0.1/secret"})


@pytest.mark.parametrize("missing", PASSWORDS)
def test_no_password_has_a_default(tmp_path, missing):
    with pytest.raises(
        AssertionError, match=f"{missing} is missing a value: set it in deploy/.env"
    ):
        compose_config(tmp_path, {name: "set" for name in PASSWORDS if name != missing})


def test_only_the_ui_is_published_and_only_on_loopback(services):
    published = [
        (name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", ())
    ]
    assert published == [("webserver", "127.0.0.1")]


def test_every_lasting_service_has_a_health_check(services):
    lasting = {name for name, each in services.items() if each["restart"] != "no"}
    assert lasting == {"postgres", "redis", "code", "worker", "webserver", "daemon"}
    assert all(services[name]["healthcheck"]["test"] for name in lasting)


def test_only_what_runs_the_models_holds_their_secrets(services):
    holders = {name for name, each in services.items() if "RISK_ALERTS" in each["environment"]}
    assert holders == {"code", "worker"}


def test_the_default_storage_is_a_shared_volume_that_the_images_user_owns(services):
    assert services["code"]["volumes"] == services["worker"]["volumes"]
    (volume,) = [each for each in services["code"]["volumes"] if each["type"] == "volume"]
    assert volume["target"] == services["worker"]["environment"]["BANCADA_STORAGE"]
    *_, (_, last_run), user = instructions()
    assert user == ("USER", "10001")
    assert re.search(
        rf"useradd --uid 10001 .* install -d -o bancada .* {volume['target']}", last_run
    )
    assert not any("user" in each for each in services.values())


def test_the_build_context_holds_all_that_the_dockerfile_copies():
    rules = (REPOSITORY / ".dockerignore").read_text().splitlines()
    allowed = [rule[1:] for rule in rules if rule.startswith("!")]
    copied = [each for verb, rest in instructions() if verb == "COPY" for each in rest.split()[:-1]]
    assert [c for c in copied if not any(map(PurePosixPath(c).is_relative_to, allowed))] == []


@pytest.mark.parametrize("lock", ["image.txt", "deploy-test.txt"])
def test_the_locks_hold_the_versions_that_make_test_runs_on(lock):
    def pins(name):
        text = (REPOSITORY / "requirements" / name).read_text()
        assert "://" not in text
        return set(re.findall(r"^([\w.-]+)==(\S+)", text, re.MULTILINE))

    tested = pins("dev.txt")
    differing = {name for name, _ in pins(lock) - tested} & {name for name, _ in tested}
    assert not differing, "Run make lock-deploy."


def test_the_image_is_built_with_the_makefiles_uv():
    version = re.search(r"UV_VERSION := (\S+)", (REPOSITORY / "Makefile").read_text())[1]
    assert f"uv=={version} " in (DEPLOY / "Dockerfile").read_text()
