"""One command's dealings with the terminal: its language, its progress bar and its exit status."""

import io
import re
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from auditor.errors import AuditError
from auditor.language import Language, LanguageCode, system_language

DIFFERENT, UNUSABLE, INTERRUPTED = 1, 2, 130


def show(lines: Iterable[str], err: bool = False) -> None:
    """A file's control characters must not act on the terminal."""
    click.echo(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", "\n".join(lines)), err=err)


@contextmanager
def speaking(language: LanguageCode | None) -> Iterator[Language]:
    words = Language(language or system_language())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a redirected stream on Windows has a legacy code page
            stream.reconfigure(encoding="utf-8", errors="replace")
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield words
    except AuditError as error:
        show([error.message(words.code)], err=True)
        sys.exit(UNUSABLE)
    except MemoryError:
        show([words.say("error.out_of_memory")], err=True)
        sys.exit(UNUSABLE)
    except KeyboardInterrupt:
        show([words.say("terminal.interrupted")], err=True)
        sys.exit(INTERRUPTED)
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def progress_bar(words: Language) -> Iterator[Callable[[str, int, int], None]]:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(words.say("progress.reading"), total=None)

        def report(stage: str, done: int, count: int) -> None:
            bar.update(task, description=words.say(f"progress.{stage}"), completed=done, total=count)

        yield report
