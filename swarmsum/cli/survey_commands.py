"""The `survey` commands."""

import logging
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from swarmsum.cli import options as o
from swarmsum.errors import UserError, unknown

if TYPE_CHECKING:
    from swarmsum.survey.settings import WritingSettings

app = typer.Typer(help="Write literature surveys from citing sentences.", no_args_is_help=True)
log = logging.getLogger(__name__)

IndexName = Annotated[str, Argument(metavar="INDEX", help="An index's folder, or aclsum.")]
Tuned = Annotated[
    str | None, Option("--settings", metavar="MODEL", help="Start from an exported study's winner.")
]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any setting of swarmsum list survey."),
]


@app.command()
def index(
    paths: Annotated[
        list[str], Argument(metavar="PATH...", help="JATS files, folders or archives; or aclsum.")
    ],
    to: Annotated[Path, Option(metavar="INDEX", help="A new folder, or an index to add to.")],
    as_json: o.AsJson = False,
) -> None:
    """Index articles' citing sentences. The same command finishes an interrupted index."""
    from swarmsum.experiments.limits import cores
    from swarmsum.survey.indexing import add

    tally = add(paths, to, cores())
    if as_json:
        o.print_json(asdict(tally))
        return
    print(
        f"Added {tally.added:,} article(s), {tally.without_citations:,} of them without citations. "
        f"Skipped {tally.known:,} known and {tally.damaged:,} damaged.\n"
        f"{to} has {tally.sentences:,} citing sentences from {tally.articles:,} article(s).\n"
        f"Next: swarmsum survey topics {shlex.quote(str(to))}"
    )


@app.command()
def write(
    index: IndexName,
    query: Annotated[list[str], Argument(help="The topic.")],
    out: Annotated[Path | None, Option(help="A .md, .html, .json or .bib file to write.")] = None,
    form: Annotated[str | None, Option("--format", help="markdown, html, json or bibtex.")] = None,
    sentences: Annotated[int | None, Option(help="How many to retrieve. Default: 500.")] = None,
    clusterer: Annotated[str | None, Option(help="lingo, suffix-tree or k-means.")] = None,
    merging: Annotated[str | None, Option(help="word2vec, wordnet, both or none.")] = None,
    ranking: Annotated[str | None, Option(help="mmr, tf-idf or coverage.")] = None,
    location: Annotated[bool | None, Option(help="Weigh sentences by their section.")] = None,
    share: Annotated[float | None, Option(help="Of the sentences, to keep. Default: 0.2.")] = None,
    words: Annotated[int | None, Option(help="A length, in place of --share.")] = None,
    tuned: Tuned = None,
    changes: Changes = None,
    as_json: o.AsJson = False,
) -> None:
    """Write a survey of a topic."""
    from swarmsum.data.writers import check_writable
    from swarmsum.files import atomic
    from swarmsum.survey.formats import FORMATS
    from swarmsum.survey.indexing import open_index
    from swarmsum.survey.writer import Writer

    if share is not None and words is not None:
        raise UserError("give either --share or --words")
    flags = {"retrieved": sentences, "clusterer": clusterer, "merging": merging, "ranking": ranking}
    settings = _settings(
        tuned, changes, flags | {"location": location, "share": share, "words": words}
    )
    by_suffix = {each.suffix: name for name, each in FORMATS.items()}
    if out and (not form or out.is_dir()):
        check_writable(out, suffixes=tuple(by_suffix))
    form = form or (by_suffix[out.suffix.lower()] if out else "json" if as_json else "markdown")
    if form not in FORMATS:
        raise UserError(f"--format: {unknown('format', form, FORMATS)}")
    survey = Writer(open_index(index)).write(" ".join(query), settings)
    if out:
        with atomic(out) as partial:
            partial.write_text(FORMATS[form].render(survey), "utf-8")
    if as_json or not out:
        print(FORMATS["json" if as_json else form].render(survey), end="")
    if out or (not survey.sections and form != "markdown"):
        log.info(survey.note)


@app.command()
def topics(
    index: IndexName,
    count: Annotated[int, Option("--topics", min=1, max=200, help="LDA's.")] = 10,
    phrases: Annotated[int, Option(min=0, max=1000, help="How many to list.")] = 20,
    as_json: o.AsJson = False,
) -> None:
    """Show an index's topics and commonest phrases, as ideas for queries."""
    from swarmsum.cli import show
    from swarmsum.survey.indexing import open_index
    from swarmsum.survey.topics import topics

    (o.print_json if as_json else show.topics)(topics(open_index(index), count, phrases))


@app.command()
def serve(
    index: IndexName,
    host: Annotated[str, Option(help="Any other than this lets the network in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    tuned: Tuned = None,
    changes: Changes = None,
) -> None:
    """Serve a page for writing and reading surveys."""
    import waitress

    from swarmsum.survey.indexing import open_index
    from swarmsum.survey.server import create_app, is_loopback

    page = create_app(open_index(index), _settings(tuned, changes, {}), host)
    limits = {"max_request_header_size": 2**15, "max_request_body_size": 2**10}
    try:
        server: Any = waitress.create_server(page, host=host, port=port, **limits)
    except (OSError, ValueError) as error:
        raise UserError(
            f"can't listen on {host}:{port} ({error}); choose another --port or --host"
        ) from None
    if not is_loopback(host):
        log.warning("warning: the page has no login, so anyone who can reach it can read the index")
    # A name with several addresses gets several sockets.
    listening = getattr(server, "effective_listen", None) or [(host, server.effective_port)]
    shown = f"[{host}]" if ":" in host else host
    print(f"Serving at http://{shown}:{listening[0][1]}/ until Ctrl-C", flush=True)
    server.run()


def _settings(
    tuned: str | None, changes: list[str] | None, flags: dict[str, Any]
) -> "WritingSettings":
    from swarmsum.experiments.study import read_study
    from swarmsum.survey.settings import WritingSettings
    from swarmsum.validation import validated

    study = read_study(tuned) if tuned else None
    if study and study.model != "survey":
        raise UserError(f"--settings {tuned}: its model is {study.model}, not survey")
    start = {
        name: value for name, value in (study.space if study else {}).items() if name != "index"
    }
    given = {name: value for name, value in flags.items() if value is not None}
    return validated(WritingSettings, start | o.changes_of(changes, None) | given)
