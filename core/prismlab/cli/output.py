"""Results go to stdout; progress and notes go to stderr."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from prismlab.progress import Progress

LOGGED_LINES = 50


def report(result: Any, as_json: bool, text: str) -> None:
    print(json.dumps(result, allow_nan=False) if as_json else text)


def note(lines: Iterable[str]) -> None:
    for line in lines:
        print(f"Note: {line}", file=sys.stderr)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Plain aligned columns, the first to the left and the rest to the right."""
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
        for first, *rest in lines
    )


def figure(value: float | None, decimals: int) -> str:
    return "n/a" if value is None else f"{value:.{decimals}f}"


@contextmanager
def progress_bar(title: str, logged: bool = False) -> Iterator[Progress]:
    """A bar on a terminal. Elsewhere nothing, or with `logged` a line now and then."""
    if not sys.stderr.isatty():
        printed = -1

        def log(done: float, text: str) -> None:
            nonlocal printed
            if logged and int(done * LOGGED_LINES) > printed:
                printed = int(done * LOGGED_LINES)
                print(f"{title} {done:4.0%} {text}", file=sys.stderr)

        yield log
        return

    from rich import console, progress

    text_column = progress.TextColumn("{task.fields[text]}", markup=False)
    columns = (*progress.Progress.get_default_columns(), text_column)
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1.0, text="")
        yield lambda done, text: bar.update(task, completed=done, text=text)
