"""Sending through Apprise, a service at a time, without letting it log its URLs' secrets."""

import logging
from typing import TYPE_CHECKING

from .notices import Notice, without_markup

if TYPE_CHECKING:
    from apprise import Apprise, NotifyBase
    from apprise.plugins.pagerduty import NotifyPagerDuty

_NOTIFY_TYPES = {"info": "info", "warning": "warning", "critical": "failure"}
# Apprise waits 4 seconds. A receiver that answers later has the message, and would get it again.
_SECONDS_TO_ANSWER = 20.0
# Teams takes 28 KB. Apprise's own figure, 1,000 characters, would cut the figures out of an alert.
_TEAMS_BYTES = 8000


def open_channel(urls: str) -> "Apprise | None":
    """Return the services that `urls` names, or None if Apprise does not understand one of them."""
    channel = _apprise()
    return channel if channel.add(urls) else None


def split_channel(urls: str) -> list[str]:
    """Return each URL in `urls`, as Apprise would divide them."""
    from apprise.utils.parse import parse_urls

    return list(dict.fromkeys(parse_urls(urls))) or [urls]  # type: ignore[no-untyped-call]


def send(url: str, notice: Notice) -> bool:
    """Send to the one service that `url` names. Return whether it took the notice."""
    from apprise import NotifyBase
    from apprise.plugins.google_chat import NotifyGoogleChat
    from apprise.plugins.pagerduty import NotifyPagerDuty
    from apprise.plugins.workflows import NotifyWorkflows

    channel = _apprise()
    channel.add([url])
    (service,) = channel
    if service.socket_read_timeout == NotifyBase.socket_read_timeout:
        service.socket_read_timeout = _SECONDS_TO_ANSWER
    if isinstance(service, NotifyPagerDuty):
        return _page(channel, service, notice)
    kind, teams = _NOTIFY_TYPES[notice.severity], isinstance(service, NotifyWorkflows)
    if teams or isinstance(service, NotifyGoogleChat):
        # These show the backslashes with which Apprise escapes text, so it must convert nothing.
        notice = without_markup(notice)
        body = notice.body(_TEAMS_BYTES if teams else _room(service, notice))
        # Teams ignores a single line break.
        body = body.replace("\n", "\n\n") if teams else body
        return bool(channel.notify(body, notice.title, kind))
    return bool(channel.notify(notice.body(_room(service, notice)), notice.title, kind, "text"))


def _page(channel: "Apprise", service: "NotifyPagerDuty", notice: Notice) -> bool:
    """Open or add to the notice's incident, and resolve those that it ends."""
    summary, kind = notice.body(_room(service, notice)), _NOTIFY_TYPES[notice.severity]
    service.details["alert"] = notice.body()
    service.click = service.click or next(iter(notice.links.values()), None)
    events = [("trigger", notice.opens)] if notice.opens else []
    for action, incident in [*events, *(("resolve", each) for each in notice.closes)]:
        service.action, service.dedup = action, incident
        if not channel.notify(summary, notice.title, kind, "text"):
            return False
    return True


def _room(service: "NotifyBase", notice: Notice) -> int | None:
    """The bytes left for the body. With `overflow=split` in the URL, Apprise sends it in parts."""
    if service.overflow_mode == "split":
        return None
    shared = service.title_maxlen <= 0 or service.overflow_amalgamate_title
    return service.body_maxlen - (len(f"{notice.title}\r\n".encode()) if shared else 0)


def _apprise() -> "Apprise":
    from apprise import Apprise

    # At debug level Apprise logs whole URLs, and urllib3 the paths that hold webhook tokens.
    logging.getLogger("apprise").setLevel(logging.CRITICAL + 1)
    logging.getLogger("urllib3.connectionpool").setLevel(logging.ERROR)
    return Apprise()
