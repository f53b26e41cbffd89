import pytest
from planted import Planted
from receivers import hosted_services, webhook


@pytest.fixture
def hook():
    with webhook() as receiver:
        yield receiver


@pytest.fixture
def hosted():
    with hosted_services() as services:
        yield services


@pytest.fixture
def planted(tmp_path):
    return Planted(tmp_path)
