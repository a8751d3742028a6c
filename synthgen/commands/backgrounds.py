"""`synthgen backgrounds`: rooms for people to stand in."""

from pathlib import Path

import click

from synthgen.commands import _options, _outputs

# Copies of `config.rooms`' limits, which would slow `--help` by importing pydantic.
_SHIPPED_ROOMS, _MAX_ROOMS = 32, 100_000


@click.group()
def command() -> None:
    """Make more rooms."""


@command.command()
@click.option(
    "--n", "count", type=click.IntRange(1, _MAX_ROOMS), required=True, metavar="N", help="How many rooms."
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="rooms",
    show_default=True,
    help="The folder for them.",
)
@click.option(
    "--first",
    type=click.IntRange(min=0),
    default=_SHIPPED_ROOMS,
    show_default=True,
    metavar="SEED",
    help="The first room's seed. The default follows the shipped rooms.",
)
@click.option(
    "--library",
    "libraries",
    type=click.Path(path_type=Path),
    multiple=True,
    help="An asset library whose surfaces cover floors and walls. May be repeated.",
)
@click.option(
    "--surface-share",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    help="Share of indoor floors, and of walls, in a library's surface.",
)
@_options.workers
@_options.address
def bake(
    count: int,
    out: Path,
    first: int,
    libraries: tuple[Path, ...],
    surface_share: float,
    workers: int | None,
    address: str | None,
) -> None:
    """Build rooms in Blender and trace each once. Run it again to resume."""
    from synthgen.assets.catalogue import check_intact, list_assets
    from synthgen.backgrounds.baking import bake_rooms
    from synthgen.cluster.workers import Cluster
    from synthgen.config.assets import AssetsConfig
    from synthgen.errors import SynthgenError

    surfaces = list_assets(AssetsConfig(libraries=libraries), "surface")
    if libraries and not surfaces:
        raise SynthgenError("--library holds no surface. Add some with: synthgen assets add --kind surface")
    check_intact(surfaces)
    with Cluster(address, workers) as cluster:
        baked = bake_rooms(range(first, first + count), out, cluster, surfaces, surface_share)
    click.echo(
        f"Baked {baked:,} of {count:,} rooms into {out}"
        + (": the rest were there." if baked < count else ".")
    )
    click.echo(f"Use them with: synthgen render --n 100 {_outputs.set_option('rooms.baked', out)}")
