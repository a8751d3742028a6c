"""`synthgen textures`: body textures from photos of real people."""

from pathlib import Path
from typing import Literal

import click

from synthgen.commands import _options, _outputs
from synthgen.commands._stopping import resumable
from synthgen.errors import SynthgenError

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.group()
def command() -> None:
    """Extract and withdraw textures of real people."""


@command.command()
@click.argument("people", type=_FOLDER)
@click.option("--out", type=click.Path(path_type=Path), required=True, metavar="DIR", help="The library.")
@click.option("--licence", "--license", required=True, help="The terms on which the photos may be used.")
@click.option("--consent", default="", help="What the people agreed to, where the licence does not say.")
@click.option(
    "--segmenter", type=_options.MODEL, metavar="MODEL", help="Finds the person where a photo has no mask."
)
@click.option(
    "--sex",
    type=click.Choice(["female", "male"], case_sensitive=False),
    help="Keep these people's textures to bodies of that sex.",
)
@click.option("--keep-faces", is_flag=True, help="Keep faces and hair, by which people can be recognised.")
@_options.config
@_options.overrides
@_options.workers
@_options.address
def extract(
    people: Path,
    out: Path,
    licence: str,
    consent: str,
    segmenter: Path | None,
    sex: Literal["female", "male"] | None,
    keep_faces: bool,
    preset_or_file: str,
    overrides: tuple[str, ...],
    workers: int | None,
    address: str | None,
) -> None:
    """Make a texture of each adult in PEOPLE. Run it again to resume, or to add people.

    Each folder in PEOPLE holds front.jpg, and may hold side.jpg and back.jpg. Beside each photo lies a mask
    such as front.mask.png, white on the dressed person, unless you give --segmenter.
    """
    from synthgen.cluster.workers import Cluster
    from synthgen.config.loading import load_config
    from synthgen.transfer.extraction import Extractor, extract_textures

    extractor = Extractor(load_config(preset_or_file, overrides), sex, keep_faces)
    if segmenter:
        from synthgen.trainer.checkpoints import load_checkpoint, model_file

        load_checkpoint(segmenter, "segmenter")
        extractor.segmenter = model_file(segmenter).read_bytes()
    with resumable("The textures so far are kept"), Cluster(address, workers) as cluster:
        outcome = extract_textures(people, out, licence, consent, extractor, cluster)
    for name, zones in outcome.covered.items():
        click.echo(f"Painted sportswear on {name}, whose {' and '.join(zones)} looked bare.", err=True)
    for name, reason in sorted(outcome.skipped.items()):
        click.echo(f"Skipped {name}: {reason}.", err=True)
    if not outcome.added + outcome.known:
        raise SynthgenError(f"No one in {people} could be used.")
    click.echo(
        f"{out}: {outcome.added:,} added, {outcome.known:,} already there, {len(outcome.skipped):,} skipped."
    )
    setting = _outputs.set_option("textures.libraries", out)
    click.echo(f"To use it: synthgen render --n 100 --config measurenet {setting}")


@command.command()
@click.argument("library", type=_FOLDER)
@click.argument("names", nargs=-1, required=True, metavar="PERSON...")
@click.option(
    "--dataset",
    "datasets",
    multiple=True,
    metavar="DIR|URL",
    help="A dataset that was moved or copied after it was rendered. May be repeated.",
)
@_options.overrides
@_options.workers
@_options.address
def withdraw(
    library: Path,
    names: tuple[str, ...],
    datasets: tuple[str, ...],
    overrides: tuple[str, ...],
    workers: int | None,
    address: str | None,
) -> None:
    """Delete people's textures, and render again every sample that used them.

    PERSON is the name that their folder had, or a sample's texture_id. The library knows where its datasets
    were rendered. Run the command again to resume.
    """
    from synthgen.cluster.workers import Cluster
    from synthgen.factory.withdrawals import noted_uses
    from synthgen.store.folders import open_folder
    from synthgen.store.manifest import NotADatasetError
    from synthgen.transfer.withdrawing import render_again, withdraw_people

    opened, noted, failed = withdraw_people(library, names), noted_uses(library), []
    click.echo(f"Deleted from {library}: {', '.join(names)}")
    named = [str(open_folder(dataset)) for dataset in datasets]
    with resumable(), Cluster(address, workers) as cluster:
        for dataset in dict.fromkeys([*noted, *named]):
            try:
                count = render_again(opened, dataset, noted.get(dataset), overrides, cluster)
                click.echo(f"Samples rendered again in {dataset}: {count:,}")
            except SynthgenError as error:
                if isinstance(error, NotADatasetError) and dataset not in named:
                    click.echo(f"{dataset} is gone. If it was moved, name its new place with --dataset.")
                else:
                    failed.append(f"{dataset}: {error}")
    if failed:
        raise SynthgenError("\n".join(["These may still show them:", *failed]))
    click.echo(
        "Published copies, exports, previews, reports and trained models are unchanged: make them again."
    )
