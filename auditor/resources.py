"""Where the product's own files are."""

from pathlib import Path


def templates_folder() -> Path:
    """A wheel carries the templates inside the package; a checkout keeps them beside it."""
    package = Path(__file__).parent
    inside = package / "templates"
    return inside if inside.is_dir() else package.parent / "templates"
