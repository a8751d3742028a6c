"""Turning a folder of people into a library, on Ray."""

import os
import tempfile
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from synthgen.arrays import Bools, Bytes, Floats
from synthgen.assets.images import NamedBytes
from synthgen.assets.texture_library import Terms, TextureLibrary
from synthgen.body.loading import load_body_models
from synthgen.cluster.workers import Cluster
from synthgen.config.base import Sex
from synthgen.config.root import Config
from synthgen.errors import SynthgenError
from synthgen.factory.shipping import Shipment
from synthgen.population.subjects import SubjectSource
from synthgen.transfer.atlas import atlas_of
from synthgen.transfer.fitting import ShapeSpace, fit_person
from synthgen.transfer.painting import Painted, paint_texture
from synthgen.transfer.photos import FindPerson, files_of, fingerprint_of, people_in, read_photos

_EXAMPLE_BODIES = 300
_HANG_S = 300


@dataclass(frozen=True)
class Person:
    """It holds the files themselves, because a worker may be on another machine."""

    name: str
    files: dict[str, NamedBytes]

    def __str__(self) -> str:
        return self.name


@dataclass
class Outcome:
    added: int = 0
    known: int = 0
    skipped: dict[str, str] = field(default_factory=dict)  # why, by person
    covered: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass
class Extractor:
    config: Config
    sex: Sex | None = None
    keep_face: bool = False
    segmenter: bytes | None = None  # a model's file
    shipment: Shipment | None = None

    def prepare(self) -> None:
        if self.shipment:
            self.config = self.shipment.unpack()

    def __call__(self, person: Person) -> Painted | str:
        """A texture, or why there is none."""
        space, find_person = self._space, self._find_person
        try:
            views = fit_person(space, read_photos(person.files, find_person))
            return paint_texture(views, atlas_of(space.model), self.keep_face)
        except SynthgenError as error:
            return str(error)
        except (ValueError, cv2.error) as error:  # one odd mask must not stop thousands of other people
            return f"the fit broke down ({error})"

    @cached_property
    def _space(self) -> ShapeSpace:
        source = SubjectSource(self.config, 0)
        model, subjects = source.models[self.sex or "female"], source.subjects(range(_EXAMPLE_BODIES))
        own = [each for each in subjects if each.model is model and self.sex in (None, each.sex)]
        return ShapeSpace.of(model, np.array([each.betas for each in own or subjects]))

    @cached_property
    def _find_person(self) -> FindPerson | None:
        if self.segmenter is None:
            return None
        from synthgen.trainer.segmenter.using import Segmenter

        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "segmenter.safetensors")).write_bytes(self.segmenter)
            segmenter = Segmenter(path)

        def find_person(photo: Bytes) -> tuple[Bools, Floats]:
            (found,) = segmenter([photo])
            return found.person_mask, found.joints_2d

        return find_person


def person_key(library: TextureLibrary, name: str) -> bytes:
    """The same on file systems that spell accents differently."""
    return library.key(os.fsencode(unicodedata.normalize("NFC", name)))


def extract_textures(
    folder: Path, out: Path, licence: str, consent: str, extractor: Extractor, cluster: Cluster
) -> Outcome:
    """Add those people in `folder` whom the library in `out` lacks, in the order of their names."""
    if not licence.strip():
        raise SynthgenError("The licence is empty. Say under what terms these people's photos may be used.")
    model = load_body_models(extractor.config.body)["female"]
    if model.uv is None:
        raise SynthgenError(f"The body model {model.name} has no UVs to hold a texture. Set body.uv.")
    people = [person for person in people_in(folder) if person.resolve() != out.resolve()]
    with TextureLibrary.editing(out, Terms(licence=licence, consent=consent, mesh=model.topology)) as library:
        outcome = Outcome()
        waiting = dict(_new_people(people, library, extractor.segmenter is None, outcome))
        if cluster.address and waiting:
            extractor.shipment = Shipment(extractor.config, [], cluster)
        jobs = (
            Person(name, {role: NamedBytes(path.name, path.read_bytes()) for role, path in files.items()})
            for name, (_, files) in list(waiting.items())
        )
        finished = {}
        for person, result in cluster.run(
            extractor, jobs, total=len(waiting), unit="texture", timeout_s=_HANG_S
        ):
            finished[person.name] = result
            while (name := next(iter(waiting), "")) in finished:
                _record(library, extractor, name, waiting.pop(name)[0], finished.pop(name), outcome)
    return outcome


def _new_people(
    people: list[Path], library: TextureLibrary, need_masks: bool, outcome: Outcome
) -> Iterator[tuple[str, tuple[bytes, dict[str, Path]]]]:
    by_person, photos = {row["person"]: row for row in library.rows}, set(library.rows["photo"])
    for person in people:
        try:
            row = by_person.get(person_key(library, person.name))
            if row is not None and row["withdrawn"]:
                raise SynthgenError("they have withdrawn from this library")
            files = files_of(person, need_masks and row is None)
            key = library.key(fingerprint_of(files))
            if row is not None and row["photo"] != key:
                raise SynthgenError("the library has other photos under this name: rename the folder")
            if row is not None:
                outcome.known += 1
            elif key in photos:
                raise SynthgenError("the same front photo came under another name")
            else:
                photos.add(key)
                yield person.name, (key, files)
        except (SynthgenError, OSError) as error:
            outcome.skipped[person.name] = str(error)


def _record(
    library: TextureLibrary,
    extractor: Extractor,
    name: str,
    key: bytes,
    result: Painted | str,
    outcome: Outcome,
) -> None:
    if isinstance(result, str):
        outcome.skipped[name] = result
        return
    library.add(
        result.jpeg,
        person=person_key(library, name),
        photo=key,
        sex=extractor.sex,
        own_face=extractor.keep_face,
        skin_tone=result.skin_tone,
    )
    outcome.added += 1
    if result.covered:
        outcome.covered[name] = result.covered
