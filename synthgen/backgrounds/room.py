"""A baked room, and the file that holds it."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel

from synthgen.arrays import Bytes, Floats
from synthgen.assets.colour import LUMINANCE
from synthgen.backgrounds import plates
from synthgen.backgrounds.probes import PROBE_COLUMNS, PROBES_SHAPE, Shell, probes_at, white_level
from synthgen.backgrounds.relief import Relief, pack_relief
from synthgen.backgrounds.reprojection import Backdrop, reproject
from synthgen.errors import SynthgenError, refuse_newer
from synthgen.geometry.camera import Camera

FORMAT_VERSION = 1
BUILDER_VERSION = 1  # Raise it whenever a seed would give another scene.
_MAX_FILE_BYTES = 64 << 20
_JPEG_QUALITY = 90
# Probes are stored at half size, but for the light above this level: lamps, which cast the shadows.
_LAMP_LEVEL = 5.0
_LAMP_CODES_PER_STOP = 16


@dataclass(frozen=True, eq=False)
class Survey:
    """Everything measured of a room, in any one unit of light."""

    plates: Sequence[Floats]  # high and low: (rows, columns, 3)
    nearness: Sequence[Floats]  # high and low: (ROWS, COLUMNS), one over the horizontal range in metres
    probes: Floats  # PROBES_SHAPE
    shell: Shell


class _Header(BaseModel):
    builder: int
    seed: int | None
    light_scale: float
    shell: Shell
    licences: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Room:
    """Its light is scaled so that an upright white surface where people stand has a radiance near 1."""

    room_id: str
    seed: int | None  # With `light_scale`, what `build_room` needs; None if it cannot rebuild this room.
    light_scale: float
    atlas: Bytes
    relief: Relief
    probes: Floats
    shell: Shell
    licences: tuple[str, ...]  # of the user's images that it shows

    def probe(self, position_m: Floats) -> Floats:
        """(64, 128, 3) float32: all the light that reaches a point in the person's space."""
        return probes_at(self.probes, self.shell, np.array([position_m]))[0]

    def probes_at(self, x_m: float, y_m: float, heights_m: Iterable[float]) -> Floats:
        """(N, 64, 128, 3). Heights of 0.3, 1.1 and 1.7 m were baked, and cost half as much as others."""
        return probes_at(self.probes, self.shell, np.array([(x_m, y_m, z_m) for z_m in heights_m]))

    def backdrops(self, cameras: Sequence[Camera]) -> list[Backdrop]:
        """The empty room, seen by cameras that share one centre above the origin."""
        return reproject(self.atlas, self.relief, cameras)


def pack_room(survey: Survey, seed: int | None, licences: tuple[str, ...] = ()) -> bytes:
    """The contents of a room's file."""
    scale = 1 / float(white_level(survey.probes) @ LUMINANCE)
    probes = survey.probes.reshape(-1, PROBE_COLUMNS, 3) * scale
    ambient = cv2.resize(np.minimum(probes, _LAMP_LEVEL), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    lamp_codes = np.rint(_LAMP_CODES_PER_STOP * np.log2(1 + np.maximum(probes - _LAMP_LEVEL, 0))).clip(0, 255)
    lamp_pixels = np.flatnonzero(lamp_codes.any(axis=-1))
    run_lengths, run_steps = pack_relief(*survey.nearness)
    header = _Header(
        builder=BUILDER_VERSION, seed=seed, light_scale=scale, shell=survey.shell, licences=licences
    )
    file = io.BytesIO()
    np.savez_compressed(
        file,
        version=FORMAT_VERSION,
        header=np.frombuffer(header.model_dump_json().encode(), np.uint8),
        atlas=_to_jpeg(plates.make_atlas(*survey.plates) * scale),
        run_lengths=run_lengths,
        run_steps=run_steps,
        probes=_to_jpeg(np.asarray(ambient), cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444),
        lamp_pixel_steps=np.diff(lamp_pixels, prepend=0).astype(np.uint32),
        lamp_codes=lamp_codes.reshape(-1, 3)[lamp_pixels].astype(np.uint8),
    )
    return file.getvalue()


def load_room(path: Path) -> Room:
    """A room's id is its file's name."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_FILE_BYTES:
                raise ValueError(f"it holds more than {_MAX_FILE_BYTES >> 20} MB")
        with np.load(path, allow_pickle=False) as file:
            refuse_newer(path, int(file["version"]), FORMAT_VERSION)
            header = _Header.model_validate_json(file["header"].tobytes())
            atlas = _from_jpeg(file["atlas"]).reshape(plates.ATLAS_SHAPE)
            relief = Relief.unpack(file["run_lengths"], file["run_steps"])
            ambient = plates.decode_radiance(_from_jpeg(file["probes"]))
            probes = np.asarray(cv2.resize(ambient, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST))
            lamps = np.exp2(file["lamp_codes"] / _LAMP_CODES_PER_STOP) - 1
            probes.reshape(-1, 3)[np.cumsum(file["lamp_pixel_steps"])] += lamps
        seed = header.seed if header.builder == BUILDER_VERSION else None
        probes = probes.reshape(PROBES_SHAPE)
        return Room(path.stem, seed, header.light_scale, atlas, relief, probes, header.shell, header.licences)
    except (OSError, ValueError, LookupError, zipfile.BadZipFile, zlib.error, cv2.error) as error:
        raise SynthgenError(f"{path} is not a baked room, or is damaged: {error}") from error


def _to_jpeg(radiance: Floats, sampling: int = cv2.IMWRITE_JPEG_SAMPLING_FACTOR_420) -> Bytes:
    options = [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, sampling]
    return cv2.imencode(".jpg", plates.encode_radiance(radiance)[..., ::-1], options)[1]


def _from_jpeg(jpeg: Bytes) -> Bytes:
    codes = cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)
    if codes is None:
        raise ValueError("one of its images cannot be decoded")
    return np.asarray(codes, np.uint8)
