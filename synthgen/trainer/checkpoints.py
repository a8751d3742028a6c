"""Models as safetensors files, which hold their config and can run no code."""

from pathlib import Path
from typing import Any, Literal

import safetensors.torch
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from synthgen.errors import SynthgenError, refuse_newer
from synthgen.store.files import write_file
from synthgen.trainer.feeds import Source

FORMAT_VERSION = 1
MODEL_FILE = "model.safetensors"

Kind = Literal["segmenter", "measurenet"]


class Progress(BaseModel):
    step: int = 0
    seconds: float = 0.0
    best_error: float | None = None
    validations_since_best: int = 0


class _Versioned(BaseModel):
    format_version: int = FORMAT_VERSION


class Header(_Versioned):
    kind: Kind
    config: dict[str, Any]
    source: Source
    progress: Progress = Progress()
    segmenter_sha256: str | None = None  # of the one whose output a MeasureNet was trained on
    tape_rings: dict[str, str] = {}  # the ring that best matches each of the user's tape measurements


def save_checkpoint(path: Path, header: Header, tensors: dict[str, Tensor]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    write_file(path, safetensors.torch.save(plain, {"synthgen": header.model_dump_json()}))


def model_file(path: Path) -> Path:
    """A model is named by its file, or by the folder that it was trained in."""
    return path / MODEL_FILE if path.is_dir() else path


def load_checkpoint(path: Path, kind: Kind | None = None) -> tuple[Header, dict[str, Tensor]]:
    path = model_file(path)
    try:
        with safe_open(path, "pt") as file:
            text = (file.metadata() or {}).get("synthgen", "")
        refuse_newer(path, _Versioned.model_validate_json(text).format_version, FORMAT_VERSION)
        header, tensors = Header.model_validate_json(text), safetensors.torch.load_file(path)
    except FileNotFoundError as error:
        raise SynthgenError(f"There is no model at {path}. `synthgen train` makes one.") from error
    except (OSError, SafetensorError, ValidationError) as error:
        raise SynthgenError(f"{path} is not a synthgen model, or is damaged.") from error
    if kind not in (None, header.kind):
        raise SynthgenError(f"{path} is a {header.kind}, and a {kind} is needed here.")
    return header, tensors


def load_weights(network: nn.Module, tensors: dict[str, Tensor], path: Path) -> None:
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        raise SynthgenError(f"The weights in {path} do not fit its own config.") from error
