"""`synthgen predict`"""

import json
from pathlib import Path

import click

from synthgen.commands import _options, _outputs


@click.command("predict")
@click.argument("photos", type=_options.PHOTO, nargs=-1, required=True, metavar="FRONT [SIDE BACK]")
@click.option("--segmenter", type=_options.MODEL, required=True)
@click.option("--measurenet", type=_options.MODEL, help="Without one, FRONT alone gives widths and lengths.")
@click.option("--height-cm", type=click.FloatRange(120, 230), required=True)
@click.option("--weight-kg", type=click.FloatRange(25, 350), help="Needed with --measurenet.")
@click.option(
    "--sex", type=click.Choice(["female", "male"], case_sensitive=False), help="Needed with --measurenet."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with a MeasureNet's 112 rings too.")
@click.option(
    "--overlay",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.png",
    help="Draw what was found.",
)
@_outputs.overwrite
def command(
    photos: tuple[Path, ...],
    segmenter: Path,
    measurenet: Path | None,
    height_cm: float,
    weight_kg: float | None,
    sex: str | None,
    as_json: bool,
    overlay: Path | None,
    overwrite: bool,
) -> None:
    """Measure a person from phone photos.

    Accuracy on real people has not been checked against a tape.
    """
    if measurenet and not (weight_kg and sex):
        raise click.UsageError("--measurenet needs --weight-kg and --sex.")
    if not measurenet and len(photos) > 1:
        raise click.UsageError("Give --measurenet, or only the front photo.")
    if overlay:
        if overlay.suffix.lower() != ".png" or overlay.resolve() in map(Path.resolve, photos):
            raise click.BadParameter("must end in .png, and be none of the photos", param_hint="--overlay")
        _outputs.claim(overlay, overwrite)

    from synthgen.trainer.prediction import predict_girths, predict_widths
    from synthgen.trainer.segmenter.using import Segmenter

    if measurenet and weight_kg and sex:
        from synthgen.trainer.measurenet.using import MeasureNet

        found = predict_girths(
            MeasureNet(measurenet), Segmenter(segmenter), photos, sex, 10 * height_cm, weight_kg
        )
    else:
        found = predict_widths(Segmenter(segmenter), photos[0], 10 * height_cm)
    if overlay:
        found.picture().save(overlay, "PNG")
    if as_json:
        click.echo(json.dumps({"measurements": found.measurements, "rings_mm": found.rings_mm}, indent=2))
        return
    for name, value in found.measurements.items():
        click.echo(f"{name:20}{value:9.{0 if name.endswith('_mm') else 3 if name == 'whr' else 1}f}")
