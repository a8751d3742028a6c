"""Reading image files, whatever their orientation, depth and channels."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageOps
from pillow_heif import register_heif_opener

from synthgen.arrays import Bytes, Floats
from synthgen.errors import SynthgenError

IMAGE_SUFFIXES = (
    ".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".tif", ".tiff", ".bmp", ".tga", ".heic", ".heif",
)  # fmt: skip
MAX_PIXELS = 2**27  # a 16K panorama, or a 108-megapixel photo
_SRGB = ImageCms.createProfile("sRGB")
_BRIGHTEST = 1e6  # stands in for an infinite sun

register_heif_opener()


@dataclass(frozen=True)
class NamedBytes:
    """A file's content, away from its disk."""

    name: str
    content: bytes

    def __str__(self) -> str:
        return self.name


ImageFile = Path | NamedBytes


@contextmanager
def open_image(path: ImageFile) -> Iterator[Image.Image]:
    """The file with only its header read. Any failure to decode it inside the block names the file."""
    source = io.BytesIO(path.content) if isinstance(path, NamedBytes) else path
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source) as image:
            _check_size(path, *image.size)
            yield image
    except Image.UnidentifiedImageError as error:
        raise SynthgenError(f"{path} is not a readable image: save it as JPEG, PNG or HEIC") from error
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
        raise SynthgenError(f"{path} is not a readable image ({error})") from error


def read_image(path: ImageFile, *, alpha: bool = False, max_side: int | None = None) -> Bytes:
    """Upright (H, W, 3) sRGB, whatever profile the phone gave it.

    With `alpha`, (H, W, 4) if any pixel is transparent.
    """
    with open_image(path) as opened:
        image = ImageOps.exif_transpose(opened)
        if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip rather than scale
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        if profile := opened.info.get("icc_profile"):
            with suppress(ImageCms.PyCMSError):  # one that is broken, or not for RGB
                ImageCms.profileToProfile(image, io.BytesIO(profile), _SRGB, inPlace=True)
        pixels = np.array(image)
    if not alpha or pixels[..., -1].min() == 255:
        pixels = np.ascontiguousarray(pixels[..., :3])
    return _reduced(pixels, max_side)


def images_by_name(folder: Path) -> dict[str, list[Path]]:
    """A folder's images. `Front_Mask.PNG` and `front.mask.png` both have the name `front mask`."""
    found: dict[str, list[Path]] = {}
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix.lower() in IMAGE_SUFFIXES:
            found.setdefault(" ".join(re.findall(r"[^\W_]+", path.stem.lower())), []).append(path)
    return found


def read_hdr(path: Path, *, max_side: int | None = None) -> Floats:
    """(H, W, 3) float32 linear RGB, finite and not negative, from a Radiance .hdr or an OpenEXR file."""
    try:
        pixels = _decode_exr(path) if path.suffix.lower() == ".exr" else _decode_radiance(path)
    except (OSError, RuntimeError, ValueError, KeyError, IndexError, cv2.error) as error:
        raise SynthgenError(f"{path} is not a readable HDR image ({error})") from error
    return _reduced(np.nan_to_num(pixels.astype(np.float32, order="C")).clip(0, _BRIGHTEST), max_side)


def _decode_radiance(path: Path) -> Floats:
    with path.open("rb") as file:
        size = re.search(rb"^-Y (\d+) \+X (\d+)", file.read(2**16), re.MULTILINE)
    if size is None:
        raise ValueError("it has no Radiance header")
    _check_size(path, int(size[2]), int(size[1]))
    pixels = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("its pixels are damaged")
    return np.asarray(pixels[..., ::-1], np.float32)


def _decode_exr(path: Path) -> Floats:
    import OpenEXR  # kept out of render workers, where Blender loads its own build of the library

    low, high = OpenEXR.File(str(path), header_only=True).header()["dataWindow"]
    _check_size(path, *(high - low + 1).tolist())
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    return np.dstack([channels[name].pixels for name in ("RGB" if "R" in channels else "YYY")])


def _check_size(path: ImageFile, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise SynthgenError(f"{path} has {width} x {height} pixels; the limit is {MAX_PIXELS:,} in all")


def _reduced(pixels: np.ndarray, max_side: int | None) -> np.ndarray:
    height, width = pixels.shape[:2]
    if max_side is None or max(height, width) <= max_side:
        return pixels
    scale = max_side / max(height, width)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
