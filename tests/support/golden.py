"""Comparing today's figures with those that a release recorded."""

import pytest

LONGEST_LIST = 12


def compact(value):
    """Without the wording, which may change, and with a dozen points of each curve."""
    if isinstance(value, dict):
        return {key: compact(item) for key, item in value.items() if key != "message"}
    if isinstance(value, list):
        return [compact(item) for item in value[:: -(-len(value) // LONGEST_LIST) or 1]]
    return float(f"{value:.9g}") if isinstance(value, float) else value


def differences(released, now, path=""):
    """The paths at which they differ. Keys that were added since do not count."""
    if isinstance(released, dict) and isinstance(now, dict):
        pairs = [(key, item, now.get(key, "gone")) for key, item in released.items()]
    elif isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        pairs = list(zip(range(len(now)), released, now, strict=True))
    elif isinstance(released, float):
        return [] if now == pytest.approx(released, rel=1e-6, abs=1e-9) else [path]
    else:
        return [] if (type(now), now) == (type(released), released) else [path]
    return [found for key, a, b in pairs for found in differences(a, b, f"{path}/{key}")]
