"""Taking a person out of a library, and out of every dataset that shows them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from synthgen.assets.texture_library import ID_PREFIX, TextureLibrary
from synthgen.cluster.workers import Cluster
from synthgen.config.loading import config_of
from synthgen.errors import SynthgenError
from synthgen.factory.rendering import render_dataset
from synthgen.factory.withdrawals import withdrawn_samples
from synthgen.store.folders import open_folder
from synthgen.store.manifest import read_manifest
from synthgen.transfer.extraction import person_key


def withdraw_people(folder: Path, names: Sequence[str]) -> TextureLibrary:
    """Each name is a person's folder, or a dataset's `texture_id`. Withdrawing twice is no error."""
    with TextureLibrary.editing(folder) as library:
        numbers = []
        for name in names:
            found = library.rows["person"] == person_key(library, Path(name).name)
            found |= library.rows["id"] == name.removeprefix(ID_PREFIX).encode(errors="replace")
            if not found.any():
                raise SynthgenError(
                    f"{folder} holds no one named {name}. Give their folder's name as it was extracted, "
                    "letter case included. Nothing was changed."
                )
            numbers += np.flatnonzero(found).tolist()
        library.withdraw(numbers)
    return library


def render_again(
    library: TextureLibrary,
    dataset: str,
    noted_config: dict[str, Any] | None,
    overrides: Sequence[str],
    cluster: Cluster,
) -> int:
    """Replace the samples that show anyone who has withdrawn, and say how many they were."""
    manifest = read_manifest(folder := open_folder(dataset))
    if library.name not in manifest.provenance["assets"]:
        return 0
    values = noted_config or manifest.config
    # The library may have moved since.
    places = [
        library.folder.absolute() if Path(path).name == library.folder.resolve().name else path
        for path in values["textures"]["libraries"]
    ]
    config = config_of(values | {"textures": values["textures"] | {"libraries": places}}, overrides)
    if stale := withdrawn_samples(folder, manifest, config):
        render_dataset(dataset, manifest.requested, config, cluster, seed=manifest.seed, repair={})
    return sum(map(len, stale.values()))
