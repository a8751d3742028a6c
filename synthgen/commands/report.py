"""`synthgen report`."""

from pathlib import Path

import click

from synthgen.commands import _datasets, _options, _outputs


@click.command("report")
@click.argument("dataset")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.html",
    help="By default DATASET-report.html, beside the dataset.",
)
@click.option(
    "--gallery",
    type=click.IntRange(1, 256),
    default=12,
    show_default=True,
    metavar="N",
    help="How many samples to show. The charts count every sample.",
)
@_outputs.overwrite
@_options.config
@_options.overrides
def command(
    dataset: str,
    out: Path | None,
    gallery: int,
    overwrite: bool,
    preset_or_file: str,
    overrides: tuple[str, ...],
) -> None:
    """Write an HTML page with a gallery and distributions.

    Bodies are compared with US adults, or with the population.file that --config or --set names.
    """
    from synthgen.config.loading import load_config
    from synthgen.store.files import write_file
    from synthgen.tools.report.page import is_report, report_html

    population = load_config(preset_or_file, overrides).population
    opened = _datasets.finished_part(dataset)
    out = out or _datasets.file_beside(opened, "report.html")
    if out.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("the report is an HTML file, so end its name in .html", param_hint="--out")
    _outputs.claim(out, overwrite or is_report(out))
    write_file(out, report_html(opened, population, gallery).encode())
    click.echo(f"Wrote {out}")
