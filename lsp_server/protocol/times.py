"""Times as text."""

import re
import time
from typing import NewType

_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}

Time = NewType("Time", str)  # ISO 8601, in UTC


def timestamp(seconds: float) -> Time:
    return Time(time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{int(seconds % 1 * 1000):03}Z")


def duration(text: str) -> int | None:
    """Read a length of time such as `10m`, in seconds."""
    found = re.fullmatch(r"([0-9]{1,9}) ?([smhdw])", text.strip())
    return int(found[1]) * _SECONDS[found[2]] if found else None


def moment(text: str) -> float:
    """Read an ISO 8601 time, which is local if it has no zone, or a time ago such as `10m`. Raises ValueError."""
    from datetime import datetime  # few commands need it

    if (seconds := duration(text)) is not None:
        return time.time() - seconds
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError, OSError):
        raise ValueError(
            "expected a time ago such as 10m, 2h or 3d, or a date such as 2026-01-31T09:00"
        ) from None


def ago(seconds: float) -> str:
    unit = next((unit for unit in "dhm" if seconds >= _SECONDS[unit]), None)
    return f"{int(seconds // _SECONDS[unit])}{unit} ago" if unit else "just now"
