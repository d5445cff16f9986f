"""Audits clinical prediction models. The names in `__all__` are the public ones; see docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from auditor.api.archived import load, render, verify
    from auditor.api.equation import external
    from auditor.api.internal import run
    from auditor.api.output import Output
    from auditor.api.preview import check, init
    from auditor.api.summary import paper
    from auditor.errors import AuditError

__all__ = ["AuditError", "Output", "check", "external", "init", "load", "paper", "render", "run", "verify"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `auditor --help` and worker processes start quickly."""
    homes = {
        "AuditError": "errors",
        "Output": "api.output",
        "check": "api.preview",
        "external": "api.equation",
        "init": "api.preview",
        "load": "api.archived",
        "paper": "api.summary",
        "render": "api.archived",
        "run": "api.internal",
        "verify": "api.archived",
    }
    if name not in homes:
        raise AttributeError(f"module 'auditor' has no attribute {name!r}")
    return getattr(import_module(f"auditor.{homes[name]}"), name)


def __dir__() -> list[str]:
    return __all__
