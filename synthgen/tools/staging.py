"""Output folders that get all of their files or none."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from synthgen.errors import SynthgenError
from synthgen.store.files import locked, require_writable

_STAGE, _LOCK = ".synthgen-unfinished", ".synthgen-output.lock"
# A fresh clone of a Hub repository, or a fresh disk, counts as empty.
_HARMLESS = (_STAGE, _LOCK, ".git", ".gitattributes", ".DS_Store", "lost+found")


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    """A hidden folder to fill, whose contents move into the new or empty `out` when the block ends.

    It lies inside `out`, which may be a mount point. What a killed run left of it is cleared.
    """
    existed = out.exists()
    _require_empty(out)
    require_writable(out)
    with locked(out / _LOCK):
        stage = out / _STAGE
        try:
            _require_empty(out)
            shutil.rmtree(stage, ignore_errors=True)
            stage.mkdir()
            yield stage
            for entry in sorted(stage.iterdir()):  # a dataset's zarr.json comes last
                entry.rename(out / entry.name)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
            (out / _LOCK).unlink(missing_ok=True)
            if not existed:
                with suppress(OSError):  # it holds the finished files
                    out.rmdir()


def _require_empty(out: Path) -> None:
    if out.is_file() or (out.exists() and any(path.name not in _HARMLESS for path in out.iterdir())):
        raise SynthgenError(f"{out} already holds something. Give --out a new or empty folder.")
