"""The callback that long loops report to."""

from collections.abc import Callable

# Called with the share done, from 0 to 1, and a few words on the current state.
Progress = Callable[[float, str], None]


def silent(done: float, text: str) -> None:
    """The default: report nothing."""
