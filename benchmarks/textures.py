"""Texture transfer against known people: `python benchmarks/textures.py [COUNT] [SHEET.png]`.

Each person wears tight clothes, and only their three photos and masks go in. The texture then goes on their
true body, and is rendered beside the truth from 45 degrees, which no photo showed.
"""

import sys
import time
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd

from synthgen.assets.colour import linear_to_srgb, to_bytes
from synthgen.assets.images import NamedBytes, read_image
from synthgen.capture import studio
from synthgen.config.loading import load_config
from synthgen.engines.phone import draw_phone
from synthgen.engines.raster import RasterEngine
from synthgen.factory.samples import SampleFactory
from synthgen.labels.images import label_images
from synthgen.scene.surfaces import Material
from synthgen.transfer.atlas import atlas_of
from synthgen.transfer.extraction import Extractor, Person

SEED = 12
CONFIG = load_config(
    "default", ["engine=raster", "image={width: 768, height: 1152}", "wardrobe.looseness=[0, 0.15]"]
)
GREEN = np.array([0, 255, 0], np.uint8)


def person_of(photos, masks):
    files = {}
    for view, photo, mask in zip(CONFIG.views, photos, masks, strict=True):
        files[view] = NamedBytes(view, cv2.imencode(".jpg", photo[..., ::-1])[1].tobytes())
        files[f"{view} mask"] = NamedBytes(view, cv2.imencode(".png", mask * np.uint8(255))[1].tobytes())
    return Person("", files)


def turned_scene(factory, index):
    usual = studio.TURN_DEG["front"]
    studio.TURN_DEG["front"] = 45 if index % 2 else -135
    scene = factory.studio.sitting(index).shots[0].scene
    studio.TURN_DEG["front"] = usual
    return scene


def radiance_of(scene):
    labels, raster = label_images(scene)
    return RasterEngine().radiance(scene, raster), labels["person_mask"]


def compared(scene, model, texture):
    """Both photos, and the PSNR on the person: as it is, and after the best gain for each channel."""
    body = replace(scene.body, uv=model.uv, tint=np.ones_like(scene.body.tint), material=Material(texture))
    (true, dressed), (made, person) = radiance_of(scene), radiance_of(replace(scene, body=body, worn=()))
    gains = np.median((true[person] + 1e-4) / (made[person] + 1e-4), axis=0)
    phone = draw_phone(CONFIG.phone, np.random.default_rng(0))
    exposure = phone.gains(true[::8, ::8].reshape(-1, 3), dressed[::8, ::8].ravel())
    photos = [
        to_bytes(linear_to_srgb(exposure * radiance))
        for radiance in (true, made, np.where(person[..., None], made * gains, made))
    ]
    return photos, [cv2.PSNR(photos[0][person], photo[person]) for photo in photos[1:]]


def main(count=24, sheet=None):
    factory, extractor, rows, tiles = SampleFactory(CONFIG, SEED), Extractor(CONFIG, keep_face=True), [], []
    viewer = SampleFactory(load_config(CONFIG, ["image={width: 384, height: 576}"]), SEED)
    model = factory.models["female"]
    for index in range(int(count)):
        sample, started = factory.sample(index), time.process_time()
        painted = extractor(person_of(sample["rgb"], sample["person_mask"]))
        seconds = time.process_time() - started
        if isinstance(painted, str):
            print(f"Person {index} was skipped: {painted}")
            continue
        texture = read_image(NamedBytes("", painted.jpeg))
        photos, (psnr_db, matched_db) = compared(turned_scene(viewer, index), model, texture)
        # The same masks on a green room that bleeds into the person, as a lens makes it.
        masks = sample["person_mask"]
        greened = [cv2.GaussianBlur(each, (0, 0), 0.8) for each in np.where(masks[..., None], 128, GREEN)]
        texels = read_image(NamedBytes("", extractor(person_of(greened, masks)).jpeg)).astype(int)
        tinged = (texels[..., 1] - texels[..., ::2].mean(axis=2) > 12).ravel()
        used = np.unique(atlas_of(model).nearest, return_index=True)[1]
        rows.append({"psnr_db": psnr_db, "matched_db": matched_db, "room_percent": 100 * tinged[used].mean()})
        rows[-1] |= {"seconds": seconds, "covered": len(painted.covered)}
        tiles.append(np.vstack(photos[:2]))
    print(pd.DataFrame(rows).agg(["mean", "median", "min", "max"]).round(2).to_string())
    if sheet:
        cv2.imwrite(sheet, np.hstack(tiles[:6])[..., ::-1])


if __name__ == "__main__":
    main(*sys.argv[1:])
