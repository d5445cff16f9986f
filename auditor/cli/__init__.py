"""Arguments, progress and exit codes. Nothing heavy is imported until a command runs."""

from auditor.cli.commands import main

__all__ = ["main"]
