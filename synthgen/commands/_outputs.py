"""Output files of commands: guarded against overwriting, and named in a config."""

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
    import yaml

    value = yaml.safe_dump(str(path), allow_unicode=True, width=1 << 20).removesuffix("\n...\n").strip()
    return f"--set {shlex.quote(f'{key}={value}')}"
