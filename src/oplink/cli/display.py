"""Progress and tables on the terminal."""

import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from oplink.cli.text import echo, printable
from oplink.progress import Progress


class TerminalProgress(Progress):
    """Writes to standard error. On GitHub Actions, each step folds."""

    def __init__(self) -> None:
        self._depth = 0

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        fold = self._depth == 0 and os.environ.get("GITHUB_ACTIONS") == "true"
        indent = "  " * self._depth
        echo(f"::group::{title}" if fold else f"{indent}> {title}", err=True)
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
        from rich import progress  # slow to import, and most builds download nothing

        console = Console(stderr=True)
        columns = (progress.BarColumn(), progress.DownloadColumn(), progress.TransferSpeedColumn())
        bar = progress.Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal
        )
        with bar if console.is_terminal else nullcontext():
            task = bar.add_task(name, total=total)
            yield lambda done: bar.update(task, completed=done)

    def log(self, line: str) -> None:
        echo("  " * self._depth + line, err=True)

    def warn(self, text: str) -> None:
        echo(f"warning: {text}", err=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are not wrapped where the output is not a terminal."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console()
    console.width = shutil.get_terminal_size().columns if console.is_terminal else 1000
    with console.capture() as captured:
        console.print(table)
    click.echo("\n".join(line.rstrip() for line in captured.get().splitlines()))
