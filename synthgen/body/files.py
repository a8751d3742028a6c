"""synthgen's own file format for a body model: a compressed npz without pickles."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from synthgen.body.model import BodyModel
from synthgen.errors import SynthgenError, refuse_newer

FORMAT_VERSION = 1
NPZ_ERRORS = (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error)
_MAX_ARRAY_MB = 1000
_STORED_FIELDS = [field.name for field in fields(BodyModel) if field.name != "sha256"]
_OPTIONAL_FIELDS = ("pose_basis", "uv", "eye_vertices")


def save_model(model: BodyModel, path: Path | BinaryIO) -> None:
    """Write a model, its shape basis as float16. The same model gives the same bytes."""
    arrays: dict[str, Any] = {
        name: narrowed(np.asarray(value))
        for name in _STORED_FIELDS
        if (value := getattr(model, name)) is not None
    }
    arrays["shape_basis"] = arrays["shape_basis"].astype(np.float16)
    np.savez_compressed(path, format_version=np.int32(FORMAT_VERSION), **arrays)


def load_model(source: Path | BinaryIO) -> BodyModel:
    """Read what `save_model` wrote. The model's `sha256` is that of the file's bytes."""
    label = source if isinstance(source, Path) else "The stored body model"
    try:
        content = source.read_bytes() if isinstance(source, Path) else source.read()
        with np.load(io.BytesIO(content), allow_pickle=False) as file:
            refuse_newer(label, int(file["format_version"]), FORMAT_VERSION)
            arrays = {
                name: narrowed(file[name])
                for name in _STORED_FIELDS
                if name in file or name not in _OPTIONAL_FIELDS
            }
    except NPZ_ERRORS as error:
        raise SynthgenError(f"{label} cannot be read as a synthgen body model: {error}") from error
    values: dict[str, Any] = dict.fromkeys(_OPTIONAL_FIELDS)
    values |= {name: array if array.ndim else array.item() for name, array in arrays.items()}
    return BodyModel(sha256=hashlib.sha256(content).hexdigest(), **values)


def read_npz_arrays(path: Path, keys: Collection[str]) -> dict[str, np.ndarray]:
    """Those of `keys` that somebody else's npz holds. Other entries, often pickles, are never opened."""
    with zipfile.ZipFile(path) as archive:
        arrays = {}
        for entry in archive.infolist():
            if (key := entry.filename.removesuffix(".npy")) in keys:
                if entry.file_size > _MAX_ARRAY_MB * 1e6:
                    raise ValueError(f"{key} is larger than the limit of {_MAX_ARRAY_MB} MB")
                arrays[key] = np.lib.format.read_array(archive.open(entry), allow_pickle=False)
        return arrays


def narrowed(array: np.ndarray) -> np.ndarray:
    """Numbers as the contiguous float32 or int32 that a BodyModel holds."""
    dtype = {"f": np.float32, "i": np.int32, "u": np.int32}.get(array.dtype.kind)
    return array if dtype is None else np.ascontiguousarray(array, dtype)
