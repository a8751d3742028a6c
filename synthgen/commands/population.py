"""`synthgen population`"""

from pathlib import Path

import click

from synthgen.commands import _options, _outputs
from synthgen.errors import SynthgenError

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group("population")
def command() -> None:
    """Fit the distribution that bodies are drawn from."""


@command.command()
@click.argument("sources", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out", type=_NEW_FILE, default="population.json", show_default=True, help="Plots go beside it."
)
@click.option("--mapping", type=_FILE, help="YAML that names the tables' columns and units.")
@click.option("--sex", type=click.Choice(["female", "male"]), help="Everyone's sex, if the files do not say.")
@click.option("--clusters", type=int, metavar="N", help="Clusters for each sex. By default the BIC decides.")
@click.option("--equal-clusters", is_flag=True, help="Draw every cluster equally often.")
@click.option("--bmi-range", type=(float, float), metavar="LOW HIGH", help="Draw more bodies of these BMIs.")
@click.option("--bmi-share", type=float, metavar="SHARE", help="The share in that range, by default 0.5.")
@click.option("--target", "targets", type=_FILE, multiple=True, help="Draw in this table's proportions.")
@click.option("--target-mapping", type=_FILE, help="As --mapping, for --target.")
@click.option("--cameras", type=_FILE, multiple=True, help="A table of logged phone angles and heights.")
@click.option("--camera-mapping", type=_FILE, help="As --mapping, for --cameras.")
@_options.config
@_options.overrides
@_outputs.overwrite
def fit(
    sources: tuple[Path, ...],
    out: Path,
    mapping: Path | None,
    sex: str | None,
    clusters: int | None,
    equal_clusters: bool,
    bmi_range: tuple[float, float] | None,
    bmi_share: float | None,
    targets: tuple[Path, ...],
    target_mapping: Path | None,
    cameras: tuple[Path, ...],
    camera_mapping: Path | None,
    preset_or_file: str,
    overrides: tuple[str, ...],
    overwrite: bool,
) -> None:
    """Fit, cluster and importance-sample a population.

    SOURCES are tables of measurements (NHANES, ANSUR II or your own), .npz files of shape and pose
    parameters, or folders of those or of OBJ and PLY scans.
    """
    from synthgen.config.base import SEXES
    from synthgen.config.loading import load_config, load_section
    from synthgen.config.tables import TableMapping
    from synthgen.tools.population_fit import FitInputs, fit_population, outputs_of

    def mapped(path: Path | None) -> TableMapping:
        return load_section(TableMapping, path) if path else TableMapping()

    shortcuts = {
        "clusters": clusters,
        "target.equal_clusters": equal_clusters or None,
        "target.bmi_range": bmi_range and list(bmi_range),
        "target.bmi_share": bmi_share,
    }
    settings = [f"population.{key}={value}" for key, value in shortcuts.items() if value is not None]
    config = load_config(preset_or_file, [*overrides, *settings])
    if out.suffix.lower() != ".json":
        raise SynthgenError(f"A population file is JSON: end its name with .json, not {out.name}.")
    written = outputs_of(out)
    for path in written:
        _outputs.claim(path, overwrite)
    everyone = next((each for each in SEXES if each == sex), None)
    inputs = FitInputs(
        sources, mapped(mapping), everyone, targets, mapped(target_mapping), cameras, mapped(camera_mapping)
    )
    fit_population(inputs, config, out, click.echo)
    click.echo(f"Wrote {', '.join(map(str, written))}.")
    click.echo(f"Use it with {_outputs.set_option('population.file', out)}")


@command.command(hidden=True)
@click.option("--nhanes", type=_FILE, multiple=True, required=True, help="Body and demographics files.")
@click.option("--ansur", type=_FILE, multiple=True, required=True, help="The women's and the men's file.")
@click.option("--out", type=_NEW_FILE, required=True)
@_outputs.overwrite
def reference(nhanes: tuple[Path, ...], ansur: tuple[Path, ...], out: Path, overwrite: bool) -> None:
    """Refit the shipped proportions that fill the gaps in a table."""
    from synthgen.config.base import SEXES
    from synthgen.population.dimensions import REFERENCE_FILE
    from synthgen.population.reference import fit_reference
    from synthgen.population.tables.measurements import read_measurements

    _outputs.claim(out, overwrite)
    surveys = [read_measurements(paths).frame for paths in (nhanes, ansur)]
    fitted = {sex: fit_reference(*(rows[rows["sex"] == sex] for rows in surveys)) for sex in SEXES}
    out.write_bytes(REFERENCE_FILE.dump_json(fitted))
