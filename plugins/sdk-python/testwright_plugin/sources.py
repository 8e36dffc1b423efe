"""The package's source files. Needs `permissions = ["sources"]` in plugin.toml."""

from wit_world.imports import sources as _host  # type: ignore[import-not-found]

from . import Span


def files() -> list[str]:
    """Their paths, sorted."""
    return _host.files()


def read(path: str) -> str | None:
    return _host.read(path)


def search(literal: str, limit: int) -> list[Span]:
    """The lines that hold this exact text."""
    return _host.search(literal, limit)
