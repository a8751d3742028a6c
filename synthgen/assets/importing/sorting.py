"""Which of a source's files belong together as one asset."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from synthgen.assets.catalogue import ImageKind
from synthgen.assets.images import IMAGE_SUFFIXES
from synthgen.assets.importing.makehuman_files import KeywordFile
from synthgen.assets.importing.naming import KIND_WORDS, SLOT_WORDS, map_of, meaning_of
from synthgen.assets.importing.sources import Source

HDR_SUFFIXES = (".hdr", ".exr")


@dataclass(frozen=True)
class ImageSet:
    """An image, with any maps that go with it."""

    name: str
    kind: ImageKind | None  # None where no name tells
    maps: dict[str, Path]  # by role; always has "albedo"


@dataclass
class Sorted:
    bound: list[Path] = field(default_factory=list)  # .mhclo
    skins: list[Path] = field(default_factory=list)  # .mhmat
    images: list[ImageSet] = field(default_factory=list)
    unused: list[Path] = field(default_factory=list)


def sort_files(source: Source, kind: ImageKind | None) -> Sorted:
    """`kind` overrides what names say about images."""
    found = Sorted(bound=_ending(source.files, ".mhclo"))
    materials = _ending(source.files, ".mhmat")
    named = {
        source.named_by(path, value)
        for path in found.bound + materials
        for keyword, values in KeywordFile.read(path).lines.items()
        if keyword in ("material", "obj_file") or keyword.endswith("texture")
        for value in values
    }
    clothes_folders = {path.parent for path in found.bound}
    for path in materials:
        slot = meaning_of(source.folders_of(path), {"skin": "skin", **SLOT_WORDS})
        if path not in named and (slot == "skin" or (slot is None and path.parent not in clothes_folders)):
            found.skins.append(path)

    # Spare images beside MakeHuman's files are its other maps and colours, not fabrics or photos.
    makehuman_folders = clothes_folders | {path.parent for path in (*materials, *named) if path}
    loose = [path for path in source.files if path not in named and path.parent not in makehuman_folders]
    found.images = _image_sets(source, _ending(loose, *IMAGE_SUFFIXES), kind)
    panoramas = [path for path in _ending(loose, *HDR_SUFFIXES) if map_of(path.stem)[1] is None]
    found.images += [ImageSet(path.stem, "panorama", {"albedo": path}) for path in panoramas]
    used = {path for images in found.images for path in images.maps.values()}.union(
        named, found.bound, found.skins
    )
    found.unused = [path for path in source.files if path not in used]
    return found


def _image_sets(source: Source, images: list[Path], kind: ImageKind | None) -> list[ImageSet]:
    def told(path: Path, *more_names: str) -> ImageKind | None:
        return kind or meaning_of([*source.folders_of(path), *more_names], KIND_WORDS)

    plain: list[Path] = []
    sets: dict[Path, dict[str, dict[str, Path]]] = defaultdict(dict)  # by folder, name and role
    for path in images:
        name, role = map_of(path.stem)
        if role is None:
            plain.append(path)
        elif role != "other":
            sets[path.parent].setdefault(name, {}).setdefault(role, path)

    found = []
    for path in plain:
        # Beside its maps, an image with no role is the set's colour or, if it has one, a preview of it.
        own = [maps for name, maps in sets[path.parent].items() if f"{name}_".startswith(f"{path.stem}_")]
        if own:
            own[0].setdefault("albedo", path)
        else:
            found.append(ImageSet(path.stem, told(path), {"albedo": path}))
    for folder, by_name in sets.items():
        for name, maps in by_name.items():
            first = next(iter(maps.values()))
            if len(maps) == 1 and told(first) in ("photo", "panorama"):  # such as photos/wall_color.jpg
                found.append(ImageSet(first.stem, told(first), {"albedo": first}))
            elif "albedo" in maps:
                said = told(first, name)
                found.append(
                    ImageSet(name or folder.name, said if said in ("fabric", "skin") else "surface", maps)
                )
    return found


def _ending(paths: list[Path], *suffixes: str) -> list[Path]:
    return [path for path in paths if path.suffix.lower() in suffixes]
