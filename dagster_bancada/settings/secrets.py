"""URLs that may hold a secret, and the environment variables that can stand for them."""

import os
import re
from typing import Annotated

from pydantic import (
    AfterValidator,
    SecretStr,
)

from ..errors import InputError


def _url_or_variable(secret: SecretStr) -> SecretStr:
    if not names_variable(secret) and "://" not in secret.get_secret_value():
        raise ValueError("give a URL, or the name of an environment variable that holds one")
    return secret


def names_variable(secret: SecretStr) -> bool:
    return secret.get_secret_value().isidentifier()


def reveal(secret: SecretStr) -> str:
    """The URL itself, looked up now, so that only the process that uses it needs the variable."""
    written = secret.get_secret_value()
    return _variable(written) if names_variable(secret) else written


def _variable(name: str) -> str:
    if not os.environ.get(name):
        raise InputError(f"The environment variable {name} is not set. Set it.")
    return os.environ[name]


def expand_variables(location: str) -> str:
    return re.sub(r"\$\{(\w+)\}", lambda found: _variable(found[1]), location)


SecretUrl = Annotated[SecretStr, AfterValidator(_url_or_variable)]
