"""`synthgen preview`."""

import re
from pathlib import Path

import click

from synthgen.commands import _datasets, _options, _outputs

_MOST_SAMPLES = 256


@click.command("preview")
@click.argument("dataset")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.png",
    help="By default DATASET-preview.png, beside the dataset.",
)
@click.option("--samples", metavar="LIST", help="Which samples, such as 0,5,20-27. By default the first few.")
@click.option("--photos-only", is_flag=True, help="Leave out the labels and the measured body.")
@_outputs.overwrite
@_options.config
@_options.overrides
def command(
    dataset: str,
    out: Path | None,
    samples: str | None,
    photos_only: bool,
    overwrite: bool,
    preset_or_file: str,
    overrides: tuple[str, ...],
) -> None:
    """Draw a contact sheet of photos and labels.

    --config and --set are needed only to name a licensed body model, which a dataset does not hold.
    """
    from synthgen.config.loading import load_config
    from synthgen.tools.preview import contact_sheet, is_sheet, save_sheet

    opened = _datasets.finished_part(dataset, load_config(preset_or_file, overrides))
    first_few = range(min(len(opened), 24 if photos_only else 6))
    indices = first_few if samples is None else _parse_samples(samples, len(opened))
    out = out or _datasets.file_beside(opened, "preview.png")
    if out.suffix.lower() != ".png":
        raise click.BadParameter("the sheet is a PNG file, so end its name in .png", param_hint="--out")
    _outputs.claim(out, overwrite or is_sheet(out))
    save_sheet(contact_sheet(opened, indices, photos_only), out)
    click.echo(f"Wrote {out}")


def _parse_samples(text: str, count: int) -> list[int]:
    indices: list[int] = []
    for item in text.replace(" ", "").split(","):
        if not (match := re.fullmatch(r"(\d+)(?:-(\d+))?", item)):
            raise click.BadParameter(f"write it like 0,5,20-27, not {text}", param_hint="--samples")
        first, last = int(match[1]), int(match[2] or match[1])
        if not first <= last < count:
            raise click.BadParameter(f"{item} is not among samples 0-{count - 1}", param_hint="--samples")
        if len(indices) + last - first >= _MOST_SAMPLES:
            raise click.BadParameter(f"a sheet holds at most {_MOST_SAMPLES}", param_hint="--samples")
        indices += range(first, last + 1)
    return indices
