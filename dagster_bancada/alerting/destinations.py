"""Where a model's alerts go, under names that hold no secret.

A channel is one item of the setting `alerts`. It may hold several URLs, and each is a destination.
"""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from pydantic import SecretStr

from ..errors import InputError
from ..io.channels import open_channel, send, split_channel
from ..io.notices import Notice
from ..settings import names_variable, reveal

LOG = "log"


@dataclass(frozen=True)
class Destination:
    channel: str
    key: str
    """Names the service in delivery records, whichever channel holds it."""
    name: str
    """Names it to people."""
    url: SecretStr | None = None
    problem: str | None = None
    """Why nothing can be sent to it."""

    def send(self, notice: Notice) -> str | None:
        """Return why the notice was not delivered, or None."""
        if self.problem:
            return self.problem
        if self.url is None:
            logging.getLogger("dagster_bancada.alerts").warning(
                "%s\n%s", notice.title, notice.body()
            )
        elif not send(self.url.get_secret_value(), notice):
            return "The receiver could not be reached, or refused it."
        return None


@dataclass(frozen=True)
class Channel:
    name: str
    urls: SecretStr | None = None

    def destinations(self) -> list[Destination]:
        name = self.name
        if self.urls is None:
            return [Destination(name, name, name)]
        try:
            urls = split_channel(reveal(self.urls))
        except InputError as error:
            return [Destination(name, name, name, problem=str(error))]
        return [
            Destination(
                channel=name,
                key=_hashed(SecretStr(url)),
                name=name if len(urls) == 1 else f"{name}, URL {number}",
                url=SecretStr(url),
                problem=None if open_channel(url) else "Apprise does not understand the URL.",
            )
            for number, url in enumerate(urls, start=1)
        ]


def channels(alerts: Iterable[SecretStr]) -> list[Channel]:
    named = {u.get_secret_value() if names_variable(u) else _hashed(u): u for u in alerts}
    return [Channel(name, urls) for name, urls in named.items()] or [Channel(LOG)]


def destinations(alerts: Iterable[SecretStr]) -> list[Destination]:
    every = (each for channel in channels(alerts) for each in channel.destinations())
    return list({destination.key: destination for destination in every}.values())


@lru_cache
def _hashed(url: SecretStr) -> str:
    written = url.get_secret_value()
    # A slow hash, since the URL may hold a guessable password and this name is stored.
    hashed = hashlib.pbkdf2_hmac("sha256", written.encode(), b"dagster-bancada", 100_000)
    scheme = "".join(filter(str.isalnum, written.partition("://")[0])) if "://" in written else ""
    return f"{scheme}-{hashed.hex()[:8]}"
