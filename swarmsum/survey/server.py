"""The survey page. It runs no script and loads nothing, and its address holds all its state."""

import ipaddress
import threading
from collections.abc import Mapping
from typing import Any, get_args
from urllib.parse import urlencode

import flask
from pydantic import ValidationError

from swarmsum.errors import UserError, unknown
from swarmsum.survey.document import Survey
from swarmsum.survey.formats import FORMATS, TEMPLATES
from swarmsum.survey.index import MAX_QUERY, Index
from swarmsum.survey.settings import MAX_RETRIEVED, MAX_WORDS, WritingSettings
from swarmsum.survey.writer import Writer

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    "form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}
_FIELDS = WritingSettings.model_fields


def create_app(index: Index, usual: WritingSettings, host: str = "127.0.0.1") -> flask.Flask:
    app, writer, turn = flask.Flask(__name__, static_folder=None), Writer(index), threading.Lock()
    if is_loopback(host):  # Or a web page could reach it under a name of its own.
        app.config["TRUSTED_HOSTS"] = ["localhost", "127.0.0.1", "[::1]", host]

    def written(query: str, settings: WritingSettings) -> Survey:
        with turn:  # The limit on threads, and WordNet's reader, are the whole process's.
            return writer.write(query, settings)

    @app.get("/")
    def page() -> tuple[str, int]:
        given, survey, problem, settings = flask.request.args, None, "", usual
        query = given.get("q", "").strip()
        try:
            settings = _settings(given, usual)
            survey = written(query, settings) if query else None
        except UserError as error:
            problem = str(error)
        labels = [section.label for section in survey.sections] if survey else []
        changed = {n: _text(v) for n, v in settings.model_dump().items() if v != getattr(usual, n)}
        content = TEMPLATES.get_template("search.html").render(
            query=query[:MAX_QUERY],
            settings=settings,
            survey=survey,
            problem=problem,
            topic=given.get("topic") if given.get("topic") in labels else None,
            address=lambda **more: urlencode({"q": query} | changed | more),
            choices={name: get_args(field.annotation) for name, field in _FIELDS.items()},
            limits={"query": MAX_QUERY, "retrieved": MAX_RETRIEVED, "words": MAX_WORDS},
            formats=FORMATS,
            size={kind: index.count(kind) for kind in ("article", "sentence")},
        )
        return content, 400 if problem else 200

    @app.get(f"/download/<any({', '.join(FORMATS)}):name>")
    def download(name: str) -> flask.Response:
        given, form = flask.request.args, FORMATS[name]
        try:
            content = form.render(written(given.get("q", ""), _settings(given, usual)))
        except UserError as error:
            return flask.Response(str(error), 400, mimetype="text/plain")
        saved_as = {"Content-Disposition": f"attachment; filename=survey{form.suffix}"}
        return flask.Response(content, mimetype=form.media_type, headers=saved_as)

    @app.after_request
    def guarded(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    return app


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _settings(given: Mapping[str, str], usual: WritingSettings) -> WritingSettings:
    for name in given.keys() - _FIELDS.keys() - {"q", "topic"}:
        raise UserError(unknown("setting", name[:80], _FIELDS))
    changes = {name: given[name].strip() for name in given.keys() & _FIELDS.keys()}
    filled = {name: text or None for name, text in changes.items() if text or name == "words"}
    try:
        return WritingSettings.model_validate(usual.model_dump() | filled, strict=False)
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"{problem['loc'][0]}: {problem['msg'].removeprefix('Input ')}") from None


def _text(value: Any) -> str:
    return "" if value is None else str(value).lower()
