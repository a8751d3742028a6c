"""Errors that a user can act on."""

from collections.abc import Iterable
from difflib import get_close_matches


class SynthgenError(Exception):
    """A problem with the user's input or machine. Commands print it without a traceback."""


def refuse_newer(source: object, version: int, supported: int) -> None:
    """For anything stored with a format version."""
    if version > supported:
        formats = f"format {version}, where this one reads up to {supported}"
        raise SynthgenError(f"{source} is from a newer synthgen ({formats}): upgrade to use it.")


def nearest_name(name: str, valid: Iterable[str]) -> str:
    """The valid name that `name` was most likely meant to be."""
    return get_close_matches(name, list(valid), n=1, cutoff=0.0)[0]
