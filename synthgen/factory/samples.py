"""From an index to a finished sample."""

from typing import Any

import numpy as np

from synthgen.arrays import keep_freed_memory
from synthgen.capture.studio import Sitting, Studio
from synthgen.config.root import Config
from synthgen.engines.choice import engine_for
from synthgen.engines.phone import draw_phone
from synthgen.labels.images import label_images
from synthgen.seeding import stage_rng

# Raise this with any change that makes a config, seed and index give another sample.
GENERATOR_VERSION = 1


class SampleFactory:
    def __init__(self, config: Config, seed: int) -> None:
        self._config, self._seed = config, seed
        keep_freed_memory()
        self.studio = Studio(config, seed)
        self.engine = engine_for(config)
        self.models = self.studio.subjects.models

    def provenance(self) -> dict[str, Any]:
        """What decides the samples besides the config and the seed."""
        assets: dict[str, Any] = self.studio.rooms.provenance() | self.studio.library.provenance()
        assets |= self.studio.textures.provenance()
        assets["population"] = {
            "sha256": self.studio.subjects.population_sha256,
            "licence": "fitted statistics",
        }
        return {"generator_version": GENERATOR_VERSION, "engine": self.engine.versions(), "assets": assets}

    def sample(self, index: int) -> dict[str, Any]:
        sitting, lap = self.studio.sitting(index), self.studio.stopwatch.lap
        rng = stage_rng(self._seed, index, "phone")
        phone = draw_phone(self._config.phone, rng)
        views: list[dict[str, Any]] = []
        for shot in sitting.shots:
            camera = shot.scene.camera
            labels, raster = label_images(shot.scene, self._config.extra_labels)
            lap("labels")
            radiance = self.engine.radiance(shot.scene, raster)
            lap("engine")
            view = {
                "rgb": phone.develop(radiance, labels["person_mask"], rng),
                "jpeg_quality": np.uint8(phone.jpeg_quality),
                "pose": shot.pose,
                "translation": shot.translation,
                "turn_deg": np.float32(shot.turn_deg),
                "intrinsics": camera.intrinsics,
                "world_to_camera": camera.world_to_camera,
                "joints_3d": shot.body.joints.astype(np.float32),
                "joints_2d": camera.project(shot.body.joints)[:, :2].astype(np.float32),
            }
            views.append(view | labels)
            lap("phone")
        return {key: np.stack([view[key] for view in views]) for key in views[0]} | _description(sitting)


def _description(sitting: Sitting) -> dict[str, Any]:
    subject, outfit = sitting.subject, sitting.outfit
    return {
        "subject_id": subject.subject_id,
        "sex": subject.sex,
        "cluster": subject.cluster,
        "sample_weight": subject.sample_weight,
        "betas": subject.betas,
        "rings_mm": subject.rings_mm,
        "measurements": subject.measurements,
        "pose_cluster": sitting.pose_cluster,
        "camera_cluster": sitting.camera_cluster,
        "room_id": sitting.room_id,
        "texture_id": sitting.looks.texture_id,
        "skin_tone": sitting.looks.skin_tone,
        "hair": sitting.looks.hair_name,
        "garments": " ".join(layer.name.replace(" ", "_") for layer in outfit.layers),
        "looseness": outfit.looseness,
    }
