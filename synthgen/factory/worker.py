"""What a worker does: render samples into a dataset's journal."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from synthgen.config.root import Config
from synthgen.errors import SynthgenError
from synthgen.factory.estimates import MakeFactory
from synthgen.factory.samples import SampleFactory
from synthgen.factory.shipping import Shipment
from synthgen.population.splits import split_of
from synthgen.store.fields import Encoded, encode_sample
from synthgen.store.folders import Folder
from synthgen.store.journal import write_entry
from synthgen.store.writer import differences


def stored_form(factory: SampleFactory, config: Config, seed: int, index: int) -> dict[str, Encoded]:
    sample = factory.sample(index)
    sample["split"] = split_of(config.store, seed, int(sample["subject_id"]))
    return encode_sample(sample, jpeg=config.store.photos == "jpeg")


def check_visible(folder: Folder, marker: str) -> None:
    try:
        folder.read(marker)
    except OSError as error:
        raise SynthgenError(
            f"{folder} is not the folder that the driver sees ({error.strerror}). "
            "Give --out a shared file system, or an s3:// URL for which every node has credentials."
        ) from error


@dataclass(frozen=True)
class FarFromDriver:
    """What a worker on another machine needs, to be sure that it makes the same dataset."""

    marker: str  # a file that the driver has just written
    shipment: Shipment
    provenance: dict[str, Any]


@dataclass
class Renderer:
    folder: Folder
    config: Config
    seed: int
    make_factory: MakeFactory
    remote: FarFromDriver | None = None

    def prepare(self) -> None:
        if self.remote:
            check_visible(self.folder, self.remote.marker)
            self.config = self.remote.shipment.unpack()
            self.remote.shipment.serve_textures(self._factory.studio.textures.libraries)
            if lines := differences(self.remote.provenance, self._factory.provenance()):
                raise SynthgenError(f"its node has other software or assets than the driver:\n{lines}")

    def __call__(self, indices: Sequence[int]) -> None:
        for index in indices:
            write_entry(self.folder, index, stored_form(self._factory, self.config, self.seed, index))

    @cached_property
    def _factory(self) -> SampleFactory:
        return self.make_factory(self.config, self.seed)
