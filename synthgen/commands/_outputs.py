"""Output files that a command must not overwrite by accident."""

import json
import shlex
from pathlib import Path

import click

from synthgen.errors import SynthgenError

overwrite = click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")


def claim(path: Path, overwrite: bool) -> None:
    """Make sure, before long work starts, that `path` may and can be written."""
    from synthgen.store.files import require_writable

    if path.exists() and not overwrite:
        raise SynthgenError(f"{path} exists. Choose another --out, or add --overwrite.")
    require_writable(path.parent)


def set_option(key: str, path: Path) -> str:
    """The `--set` that names an output in a config, ready to paste into a shell."""
    return f"--set {shlex.quote(f'{key}={json.dumps(str(path), ensure_ascii=False)}')}"
