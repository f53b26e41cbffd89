"""Sending through Apprise, without letting it log the secrets in its URLs."""

import logging
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from apprise import Apprise

_NOTIFY_TYPES = {"info": "info", "warning": "warning", "critical": "failure"}


def open_channel(url: str) -> "Apprise | None":
    from apprise import Apprise

    # At debug level Apprise logs whole URLs, and urllib3 the paths that hold webhook tokens.
    logging.getLogger("apprise").setLevel(logging.CRITICAL + 1)
    logging.getLogger("urllib3.connectionpool").setLevel(logging.ERROR)
    channel = Apprise()
    return channel if channel.add(url) else None


def send(channel: "Apprise", title: str, body: str, severity: str) -> bool:
    """The body goes as text, which Apprise escapes for the services that take HTML."""
    kind = _NOTIFY_TYPES[severity]
    return bool(channel.notify(title=title, body=body, notify_type=kind, body_format="text"))
