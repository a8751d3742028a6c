"""`synthgen assets`: libraries of the user's own assets."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from synthgen.commands import _outputs

_UNUSED_SHOWN = 8

_library = click.option(
    "--library",
    type=click.Path(path_type=Path),
    default="asset-library",
    show_default=True,
    help="The library's folder.",
)


@click.group()
def command() -> None:
    """Keep your own backgrounds, fabrics, skins and clothes."""


@command.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--licence", "--license", required=True, help="The terms of these files, such as CC0-1.0.")
@_library
@click.option(
    "--kind",
    type=click.Choice(["photo", "panorama", "surface", "fabric", "skin"], case_sensitive=False),
    help="What the images are. By default their folders' names tell.",
)
@click.option(
    "--mesh",
    type=click.Choice(["hm08", "smpl", "smplx"], case_sensitive=False),
    help="The mesh that body textures fit. The open model's is hm08.",
)
@click.option(
    "--tile-m",
    type=click.FloatRange(0.01, 5),
    default=0.4,
    show_default=True,
    help="Metres of cloth across a fabric image's shorter side.",
)
@click.option("--skip-broken", is_flag=True, help="Add the rest when some files cannot be used.")
def add(sources: tuple[str, ...], library: Path, skip_broken: bool, **declared: Any) -> None:
    """Add folders, files, zips or the URLs of zips to a library."""
    from synthgen.assets.importing.adding import add_assets
    from synthgen.assets.importing.staging import Declared

    outcome = add_assets(sources, library, Declared(**declared), skip_broken)
    for problem in outcome.problems:
        click.echo(f"Left out: {problem}", err=True)
    if outcome.unused:
        more = ", ..." if len(outcome.unused) > _UNUSED_SHOWN else ""
        click.echo(f"Not used ({len(outcome.unused)}): {', '.join(outcome.unused[:_UNUSED_SHOWN])}{more}")
    if known := len(outcome.found) - len(outcome.added):
        click.echo(f"Already in the library: {known}")
    counts = Counter(asset.kind for asset in outcome.added)
    click.echo(
        f"Added to {library}: {', '.join(f'{kind} {n}' for kind, n in sorted(counts.items())) or 'nothing'}"
    )
    click.echo(f"To use it: synthgen render --n 100 {_outputs.set_option('assets.libraries', library)}")


@command.command("list")
@_library
def list_(library: Path) -> None:
    """Show each asset with its mesh, sex, what it covers and its licence."""
    from synthgen.assets.catalogue import read_library

    for asset in sorted(read_library(library), key=lambda asset: asset.name):
        covers = "+".join(asset.covers) or "-"
        click.echo(
            f"{asset.name:<48} {asset.mesh or '-':<6} {asset.sex or '-':<7} {covers:<13} {asset.licence}"
        )


@command.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@_library
def remove(names: tuple[str, ...], library: Path) -> None:
    """Delete assets from a library, by the names that `list` shows."""
    from synthgen.assets.catalogue import remove_assets

    remove_assets(library, names)
    click.echo(f"Removed {len(set(names))} from {library}")


@command.command()
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="A new folder.")
def generate(out: Path) -> None:
    """Make the built-in fabrics, skin and hair detail again, as shipped in textures/."""
    from synthgen.assets.generate import write_textures

    click.echo(f"Wrote {write_textures(out)} textures to {out}")
