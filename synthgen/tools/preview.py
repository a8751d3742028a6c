"""A contact sheet: each sample's photos, parts, body outline and rings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont, PngImagePlugin

from synthgen.arrays import Bools, Bytes
from synthgen.geometry.filters import grown
from synthgen.store.files import atomic_file
from synthgen.store.reader import Dataset
from synthgen.tools.mannequin import draw_mannequin

_PAPER, _PANEL, _INK, _FAINT, _OUTLINE = (
    (18, 20, 25),
    (32, 35, 43),
    (236, 238, 242),
    (146, 153, 168),
    (70, 255, 210),
)
_TILE_HEIGHT, _PHOTO_TILE_HEIGHT = 360, 384
_SHEET_WIDTH = 2800  # cards stand side by side while they fit in this
_MARGIN, _HEADING = 20, 30
_SOFTWARE = "synthgen preview"
_SHOWN = {
    "height_mm": "Height",
    "chest_mm": "Chest",
    "waist_mm": "Waist",
    "hip_mm": "Hip",
    "thigh_mm": "Thigh",
    "bicep_mm": "Bicep",
}
# In the order of the parts. The subject's left limbs are warm and the right ones cool.
_PART_HEX = """
    f2e8cf a68a64  57cc99 c77dff  2d8a6b 9147d6  b5e48c f0b6ff
    ff6b6b 4d96ff  ffb347 8ed8f8  e8505b 2f6fd6  ffe066 b8f2e6
    ff8c42 3aa7d9  ffd166 7189ff  d9455f a0e7e5
"""
PART_COLOURS = np.array([_PANEL, *(ImageColor.getrgb(f"#{code}") for code in _PART_HEX.split())], np.uint8)


def contact_sheet(dataset: Dataset, indices: Sequence[int], photos_only: bool = False) -> Image.Image:
    panels = [_panels(dataset, index, photos_only) for index in indices]
    cards = [_in_a_row(list(panel.values()), 10) for panel in panels]
    pitch_x, pitch_y = cards[0].width + _MARGIN, cards[0].height + 10
    columns = min(len(cards), max(1, _SHEET_WIDTH // pitch_x))
    top = _MARGIN if photos_only else _MARGIN + _HEADING
    size = (_MARGIN + columns * pitch_x, top + -(-len(cards) // columns) * pitch_y + _MARGIN - 10)
    sheet = Image.new("RGB", size, _PAPER)
    for place, card in enumerate(cards):
        sheet.paste(card, (_MARGIN + place % columns * pitch_x, top + place // columns * pitch_y))
    for column in range(0 if photos_only else columns):
        left = _MARGIN + column * pitch_x
        for title, panel in panels[0].items():
            ImageDraw.Draw(sheet).text((left, _MARGIN), title, _INK, ImageFont.load_default(17))
            left += panel.width + 10
    return sheet


def save_sheet(sheet: Image.Image, path: Path) -> None:
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Software", _SOFTWARE)
    with atomic_file(path) as file:
        sheet.save(file, "PNG", pnginfo=notes)


def is_sheet(path: Path) -> bool:
    """Whether `path` is an earlier contact sheet, which is no loss to replace."""
    try:
        with Image.open(path) as image:
            return image.info.get("Software") == _SOFTWARE
    except OSError:
        return False


def _panels(dataset: Dataset, index: int, photos_only: bool) -> dict[str, Image.Image]:
    def views(images: Sequence[Bytes] | Bytes) -> Image.Image:
        return _in_a_row([_scaled(image, height) for image in images], 2)

    height = _PHOTO_TILE_HEIGHT if photos_only else _TILE_HEIGHT
    sample = dataset[index]
    panels = {"Photos": views(sample["rgb"])}
    if photos_only:
        return panels
    panels["Parts"] = views(PART_COLOURS[sample["parts"]])
    panels["Body under the clothes"] = views([*map(outlined, sample["rgb"], sample["body_mask"])])
    model = dataset.body_models[sample["sex"]]
    mannequin = draw_mannequin(model, sample["betas"], 25, (height * 4 // 5, height), _PANEL)
    rings = _in_a_row([Image.fromarray(mannequin), _caption(index, sample, height)], 0)
    return panels | {f"{len(dataset.ring_names)} rings": rings}


def outlined(photo: Bytes, body: Bools) -> Bytes:
    """The photo, dimmed, with the mask's own border pixels on it: thick enough to survive scaling down."""
    border = body & ~grown(body, -max(1, 1.2 * len(body) / _TILE_HEIGHT))
    return np.where(border[..., None], _OUTLINE, photo * 0.72).astype(np.uint8)


def _caption(index: int, sample: dict[str, Any], height: int) -> Image.Image:
    measured = sample["measurements"]
    rows = [(label, f"{measured[name] / 10:.1f} cm") for name, label in _SHOWN.items()]
    rows += [("Weight", f"{measured['weight_kg']:.1f} kg"), ("BMI", f"{measured['bmi']:.1f}")]
    caption = Image.new("RGB", (156, height), _PANEL)
    draw, font = ImageDraw.Draw(caption), ImageFont.load_default(15)
    draw.text((4, 28), f"Sample {index}", _INK, ImageFont.load_default(19))
    draw.text((4, 55), f"{sample['sex']}, {sample['split']}", _FAINT, font)
    for row, (label, value) in enumerate(rows):
        draw.text((4, 112 + 28 * row), label, _FAINT, font)
        draw.text((140, 112 + 28 * row), value, _INK, font, anchor="ra")
    return caption


def _scaled(image: Bytes, height: int) -> Image.Image:
    width = max(1, round(image.shape[1] * height / image.shape[0]))
    return Image.fromarray(image).resize((width, height), Image.Resampling.LANCZOS)


def _in_a_row(images: Sequence[Image.Image], gap: int) -> Image.Image:
    row = Image.new("RGB", (sum(image.width + gap for image in images) - gap, images[0].height), _PAPER)
    left = 0
    for image in images:
        row.paste(image, (left, 0))
        left += image.width + gap
    return row
