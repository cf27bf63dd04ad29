"""Progress and tables on the terminal."""

import io
import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from oplink.cli.text import columns as screen_width
from oplink.cli.text import echo, printable, say, width_of, wrapped
from oplink.progress import Progress

Rows = Sequence[Sequence[object]]


class TerminalProgress(Progress):
    """Writes to standard error. On GitHub Actions, each step folds."""

    def __init__(self) -> None:
        self._depth = 0

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        fold = self._depth == 0 and os.environ.get("GITHUB_ACTIONS") == "true"
        indent = "  " * self._depth
        if fold:
            echo(f"::group::{title}", err=True)
        else:
            say(f"{indent}> {title}", err=True, hanging=2)
        start = time.monotonic()
        self._depth += 1
        try:
            yield
            if (seconds := time.monotonic() - start) >= 1:
                echo(f"{indent}  done in {seconds:.1f} s", err=True)
        finally:
            self._depth -= 1
            if fold:
                echo("::endgroup::", err=True)

    @contextmanager
    def transfer(self, name: str, total: int | None) -> Iterator[Callable[[int], None]]:
        self.log(f"Download {name}" + (f" ({total / 1e6:.1f} MB)" if total else ""))
        with _bar(total) as update:
            yield update

    @contextmanager
    def count(self, unit: str, total: int | None) -> Iterator[Callable[[int], None]]:
        with _bar(total, unit) as update:
            yield update

    def log(self, line: str) -> None:
        echo("  " * self._depth + line, err=True)

    def warn(self, text: str) -> None:
        say(f"warning: {text}", err=True, hanging=2)


@contextmanager
def _bar(total: int | None, unit: str | None = None) -> Iterator[Callable[[int], None]]:
    """Of bytes, if there is no `unit`. A log gets none."""
    if not sys.stderr.isatty():
        yield lambda _done: None
        return
    from rich import progress  # slow to import
    from rich.console import Console

    figures: Sequence[progress.ProgressColumn] = (
        (progress.MofNCompleteColumn(), progress.TextColumn(unit), progress.TimeRemainingColumn())
        if unit
        else (progress.DownloadColumn(), progress.TransferSpeedColumn())
    )
    console = Console(stderr=True)
    with progress.Progress(progress.BarColumn(), *figures, console=console, transient=True) as bar:
        task = bar.add_task("", total=total)
        yield lambda done: bar.update(task, completed=done)


def print_sections(columns: Sequence[str], sections: Mapping[str, Rows]) -> None:
    """A table whose rows stand under titles. It fits the terminal, unless a word would be cut."""
    from rich import box  # slow to import
    from rich.console import Console
    from rich.table import Table

    table = Table(
        *columns, box=box.HORIZONTALS, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False
    )
    for rows in sections.values():
        for row in rows:
            table.add_row(*(printable(str(cell)) for cell in row))
        table.add_section()
    for column in table.columns:
        texts = {str(cell) for cell in (column.header, *column.cells)}
        column.min_width = max(width_of(word) for text in texts for word in text.split())
        column.no_wrap = not any(" " in text for text in texts)
    console = Console(
        file=io.StringIO(), width=screen_width(), markup=False, emoji=False, legacy_windows=False
    )
    # rich has no row that spans the columns, so each title takes the place of a rule.
    titles, lines = (title for title, rows in sections.items() if rows), []
    for line in "".join(piece.text for piece in console.render(table)).splitlines():
        if set(line) != {"─"}:
            lines.append(line.rstrip())
        else:
            title = next(titles, "")
            lines += wrapped(f"-- {title}", console.width, 3) if title else ["-" * len(line)]
    echo("\n".join(lines))
