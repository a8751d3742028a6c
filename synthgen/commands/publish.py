"""`synthgen publish`."""

import click

from synthgen.errors import SynthgenError


@click.command("publish")
@click.argument("dataset")
@click.option("--out", required=True, metavar="DIR|URL", help="A new or empty folder, or s3://BUCKET/PATH.")
@click.option("--name", metavar="TEXT", help="The title of the dataset card.")
@click.option("--description", metavar="TEXT", help="A paragraph of your own for the card.")
@click.option(
    "--licence", "--license", metavar="TEXT", help="Your licence for the dataset, such as CC-BY-4.0."
)
def command(dataset: str, out: str, name: str | None, description: str | None, licence: str | None) -> None:
    """Make a verified copy of a dataset for others to use.

    It has a card, Croissant metadata, checksums, the recipe and licences.
    The same command resumes an interrupted upload.
    """
    import synthgen
    from synthgen.store.folders import open_folder
    from synthgen.tools.licences import ingredients, notices
    from synthgen.tools.publish.publishing import publish_dataset
    from synthgen.tools.publish.release import Statement

    opened, folder = synthgen.open(dataset, partial=True), open_folder(out)
    if len(opened) < opened.manifest.requested:
        raise SynthgenError(
            f"{opened.folder} is unfinished: {len(opened):,} of {opened.manifest.requested:,} samples are "
            "stored. Run the same render command again first."
        )
    statement = Statement(name, description, licence)
    try:
        release = publish_dataset(opened, folder, statement)
    except OSError as error:
        raise SynthgenError(f"Cannot publish to {folder}: {error.strerror or error}") from error
    click.echo(f"Published {len(opened):,} samples to {folder}. Every file was read back and checked.")
    if (release.manifest, release.statement) != (opened.manifest, statement):
        click.echo("A local path or credential in your own text was replaced by [removed].", err=True)
    if not licence:
        click.echo("The card states no licence for the dataset, since --licence gave none.", err=True)
    for notice in notices(ingredients(release.manifest)):
        click.echo(notice, err=True)
