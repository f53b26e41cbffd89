"""Where a model's alerts go, under names that hold no secret."""

import hashlib
import logging
from dataclasses import dataclass
from functools import lru_cache

from pydantic import SecretStr

from ..errors import InputError
from ..io.channels import open_channel, send
from ..pipeline.model import Model
from ..settings import names_variable, reveal

LOG = "log"


@dataclass(frozen=True)
class Destination:
    name: str
    url: SecretStr | None = None

    def send(self, model: Model, identity: str, title: str, body: str, severity: str) -> str | None:
        """Returns why it was not delivered, or None."""
        if self.url is None:
            logging.getLogger("dagster_bancada.alerts").warning("%s\n%s", title, body)
            model.files.write(f"alerts/{identity}.txt", f"{title}\n{body}\n".encode())
            return None
        try:
            channel = open_channel(reveal(self.url))
        except InputError as error:
            return str(error)
        if channel is None:
            return "Apprise does not understand the URL."
        if not send(channel, title, body, severity):
            return "The receiver could not be reached, or refused it."
        return None


def destinations(model: Model) -> list[Destination]:
    named = {_name(url): url for url in model.settings.alerts}
    return [Destination(name, url) for name, url in named.items()] or [Destination(LOG)]


@lru_cache
def _name(url: SecretStr) -> str:
    written = url.get_secret_value()
    if names_variable(url):
        return written
    # A slow hash, since the URL may hold a guessable password and this name is stored.
    hashed = hashlib.pbkdf2_hmac("sha256", written.encode(), b"dagster-bancada", 100_000)
    scheme = "".join(filter(str.isalnum, written.partition("://")[0]))
    return f"{scheme}-{hashed.hex()[:8]}"
