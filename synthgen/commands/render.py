"""`synthgen render`."""

import os
import re
import shlex

import click

from synthgen.commands import _options
from synthgen.commands._stopping import resumable


@click.command("render")
@click.option(
    "--n",
    "count",
    type=click.IntRange(min=1),
    required=True,
    metavar="N",
    help="How many samples the dataset should have.",
)
@click.option(
    "--out",
    default="out/dataset",
    show_default=True,
    metavar="DIR|URL",
    help="A folder, or s3://BUCKET/PATH.",
)
@_options.config
@_options.overrides
@_options.seed
@click.option(
    "--engine",
    type=click.Choice(["cycles", "raster"], case_sensitive=False),
    help="Blender's path tracer, or the fast rasteriser.",
)
@click.option(
    "--device",
    type=click.Choice(["cpu", "optix", "cuda", "hip", "oneapi", "metal"], case_sensitive=False),
    help="What Cycles runs on.",
)
@click.option("--size", metavar="WxH", help="Width and height in pixels, such as 600x900.")
@click.option(
    "--shard-size",
    type=click.IntRange(1, 100_000),
    metavar="N",
    help="Samples in each file: 1000 in a new dataset.",
)
@_options.workers
@_options.address
@click.option("--dry-run", is_flag=True, help="Only estimate the time and the disk that each engine needs.")
def command(
    count: int,
    out: str,
    preset_or_file: str,
    overrides: tuple[str, ...],
    seed: int,
    engine: str | None,
    device: str | None,
    size: str | None,
    shard_size: int | None,
    workers: int | None,
    address: str | None,
    dry_run: bool,
) -> None:
    """Render a dataset.

    The same command resumes an interrupted run, and a larger --n extends a finished one.
    """
    from synthgen.cluster.workers import ONE_THREAD, Cluster
    from synthgen.config.loading import load_config

    config = load_config(preset_or_file, [*overrides, *_as_overrides(engine, device, size)])
    os.environ.update(ONE_THREAD)  # estimates are timed in this process, as if it were a worker

    from synthgen.arrays import never_compiled
    from synthgen.factory.estimates import dry_run_lines
    from synthgen.factory.rendering import render_dataset
    from synthgen.geometry.meshes import vertex_normals

    if not address and never_compiled(vertex_normals):
        click.echo("The first run after an install compiles its loops, which takes about a minute.", err=True)
    with resumable(), Cluster(address, workers) as cluster:
        if dry_run:
            for line in dry_run_lines(out, count, config, seed, cluster):
                click.echo(line)
            return
        manifest = render_dataset(out, count, config, cluster, seed=seed, shard_size=shard_size)
    click.echo(f"The dataset in {out} has {manifest.finished:,} samples.")
    click.echo(f"To look at them: synthgen preview {shlex.quote(out)}")


def _as_overrides(engine: str | None, device: str | None, size: str | None) -> list[str]:
    overrides = [f"{key}={value}" for key, value in (("engine", engine), ("cycles.device", device)) if value]
    if size is not None:
        if not (match := re.fullmatch(r"(\d+)[xX](\d+)", size.replace(" ", ""))):
            raise click.BadParameter(f"write it as WxH, such as 600x900, not {size}", param_hint="--size")
        overrides += [f"image.width={int(match[1])}", f"image.height={int(match[2])}"]
    return overrides
