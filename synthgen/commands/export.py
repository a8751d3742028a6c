"""`synthgen export`."""

from pathlib import Path

import click

from synthgen.commands import _datasets, _options


@click.command("export")
@click.argument("dataset")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["webdataset", "coco", "images", "meshes"], case_sensitive=False),
    required=True,
)
@click.option("--out", required=True, metavar="DIR", help="A new or empty folder.")
@click.option("--split", type=click.Choice(["train", "validation", "test"]), help="Only this split.")
@click.option("--n", "limit", type=click.IntRange(min=1), metavar="N", help="Only the first N samples.")
@click.option(
    "--table",
    type=click.Choice(["parquet", "csv"], case_sensitive=False),
    default="parquet",
    show_default=True,
    help="The table that comes with images or meshes.",
)
@click.option(
    "--mesh-format", type=click.Choice(["ply", "obj"], case_sensitive=False), default="ply", show_default=True
)
@click.option("--partial", is_flag=True, help="Export the finished part of an unfinished dataset.")
@_options.config
@_options.overrides
def command(
    dataset: str,
    format_name: str,
    out: str,
    split: str | None,
    limit: int | None,
    table: str,
    mesh_format: str,
    partial: bool,
    preset_or_file: str,
    overrides: tuple[str, ...],
) -> None:
    """Convert a dataset to another tool's format.

    --config and --set are needed only for the meshes of a licensed body model, to name its files.
    """
    from synthgen.config.loading import load_config
    from synthgen.errors import SynthgenError
    from synthgen.tools.export.exporting import export_dataset
    from synthgen.tools.export.format import Options
    from synthgen.tools.licences import ingredients, notices

    if "://" in out:
        raise click.BadParameter("an export goes to a local folder; `publish` takes URLs", param_hint="--out")
    opened = _datasets.finished_part(dataset, load_config(preset_or_file, overrides))
    if len(opened) < opened.manifest.requested and not partial:
        raise SynthgenError(
            f"{dataset} is unfinished. Render again to resume, or add --partial to export the "
            f"{len(opened):,} samples that it has."
        )
    counts = export_dataset(
        opened, Path(out).expanduser(), format_name, Options(table, mesh_format), split, limit
    )
    sizes = ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
    click.echo(f"Exported {counts.total():,} samples ({sizes}) to {out}")
    for notice in notices(ingredients(opened.manifest)):
        click.echo(notice, err=True)
