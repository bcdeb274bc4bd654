"""Carries out every POST once. A repeat gets the first one's outcome: its response, cookies and session changes.

No view has to ask for this, and a template only has to call `forms.tokens()` inside its form. A POST is a repeat if the
same browser sent the same fields to the same address before, and either

- the form has the same key, as after a double tap or when the browser sends it again, or
- the browser has had no answer to any POST since, as when the answer was lost and the page was loaded anew.

A POST that changed nothing in the database is not remembered, so a refused form can simply be sent again.
"""

import copy
import hashlib
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from io import BufferedIOBase
from typing import Any, TypeVar, cast

import msgspec
from flask import Blueprint, Flask, Response, current_app, g, request, session
from flask.json.tag import TaggedJSONSerializer
from flask_wtf.csrf import CSRFError
from werkzeug.datastructures import FileStorage

from pbem.errors import InDoubt, Unavailable
from pbem.host import NoOutcome, SentForm
from pbem.web import visitor
from pbem.web.visitor import current_host

View = TypeVar("View", bound=Callable[..., object])

REPEAT_ONLY = "Repeat-Only"
"""A header by which a script asks what came of a POST. One that never arrived is answered 204, and not carried out."""

_LAST_ANSWER = "answered"
"""The cookie that every answer to a POST renews."""
_RUN_AGAIN = b""
"""Stored in place of the response of a view that `recognises_repeats`."""
_SESSION_JSON = TaggedJSONSerializer()
_UNFINISHED = (
    "This was sent before, and the server has not finished with it, so it was not done a second time. "
    "Reload this page in a moment. If you still see this, look at how things stand before you try again."
)

_recognising: set[Callable[..., object]] = set()


class _Outcome(msgspec.Struct, frozen=True):
    status: int
    headers: list[tuple[str, str]]
    body: bytes
    session_set: str
    """The session's new and changed values, as Flask serialises them."""
    session_removed: list[str]
    sign_outs: int


@dataclass
class _Handling:
    """A POST whose view is running, with the state from before it."""

    form: SentForm
    commits: int
    session: dict[str, Any]
    store_response: bool


def install(app: Flask, *, exempt: Blueprint) -> None:
    """Adds the hooks. Call it after the CSRF check and the other `after_request` hooks, so that it is innermost."""

    @app.before_request
    def before() -> Response | None:
        if request.method == "POST" and request.endpoint and request.blueprint != exempt.name:
            return _answer_a_repeat()
        return _answer_a_reopened_link() if request.method == "GET" and "token" in (request.view_args or ()) else None

    app.after_request(_remember)
    app.jinja_env.globals.update(new_key=new_key)


def new_key() -> str:
    return secrets.token_urlsafe(16)


def recognises_repeats(view: View) -> View:
    """Marks a view whose own transaction recognises a repeat, and whose response would be out of date if stored.

    Any POST with the same key waits for the first request, and then runs the view again, which compares the fields.
    """
    _recognising.add(view)
    return view


def store_response() -> None:
    """Stores this response of a view that `recognises_repeats`, since the view could not give it a second time."""
    if handling := g.get("handling"):
        handling.store_response = True


def _answer_a_repeat() -> Response | None:
    """Answers a repeated POST with the first one's outcome. None lets the view run."""
    sent_forms, asking = current_host().sent_forms, REPEAT_ONLY in request.headers
    runs_again = current_app.view_functions[request.endpoint or ""] in _recognising
    form = _sent_form(by_key_only=runs_again)
    if form.key is None and form.last_answer is None:
        return None  # such as a mail provider's one-click unsubscribe, which has no form and no cookie
    found = sent_forms.earlier_outcome(form, reserve=not asking)
    if found is NoOutcome.NEW and asking:
        return Response(status=204)
    if found is NoOutcome.UNFINISHED and not runs_again:
        raise InDoubt(_UNFINISHED)
    if isinstance(found, bytes) and found != _RUN_AGAIN:
        return _replay(found)
    g.handling = _Handling(form, sent_forms.commits(), copy.deepcopy(dict(session)), store_response=not runs_again)
    return None


def _answer_a_reopened_link() -> Response | None:
    """Gives the lost answer to the button on a link's page, if pressing it used the link up."""
    form = _sent_form(by_key_only=False)
    found = current_host().sent_forms.earlier_outcome(form, reserve=False) if form.last_answer is not None else None
    return _replay(found) if isinstance(found, bytes) else None


def _remember(response: Response) -> Response:
    handling: _Handling | None = g.pop("handling", None)
    if handling is None:
        return response
    sent_forms, outcome = current_host().sent_forms, None
    if sent_forms.commits() != handling.commits:
        outcome = _encode(response, handling.session) if handling.store_response else _RUN_AGAIN
    with suppress(Unavailable):  # the response is still true, and the reservation still stops a repeat
        sent_forms.finish(handling.form, outcome)
    return _mark_answered(response)


def _sent_form(*, by_key_only: bool) -> SentForm:
    # The session's CSRF secret is in a signed cookie, so no other browser can make the same content.
    browser, key = session.get("csrf_token", ""), request.form.get("key") or None
    address = (browser, request.path, request.query_string)
    if by_key_only:
        return SentForm(msgspec.msgpack.encode((address, key)), key, None)
    fields = sorted(each for each in request.form.items(multi=True) if each[0] not in ("csrf_token", "key"))
    files = [(name, file.filename, _digest(file)) for name, file in request.files.items(multi=True) if file.filename]
    last_answer = visitor.cookie(_LAST_ANSWER) if browser else None
    return SentForm(msgspec.msgpack.encode((address, fields, files)), key, last_answer)


def _digest(file: FileStorage) -> bytes:
    digest = hashlib.file_digest(cast(BufferedIOBase, file.stream), "sha256").digest()
    file.stream.seek(0)
    return digest


def _encode(response: Response, before: dict[str, Any]) -> bytes:
    changed = _SESSION_JSON.dumps({name: now for name, now in session.items() if before.get(name) != now})
    removed = [name for name in before if name not in session]
    outcome = _Outcome(
        response.status_code, list(response.headers), response.data, changed, removed, visitor.sign_outs()
    )
    return msgspec.msgpack.encode(outcome)


def _replay(stored: bytes) -> Response:
    outcome = msgspec.msgpack.decode(stored, type=_Outcome)
    if outcome.sign_outs < visitor.sign_outs():
        raise CSRFError  # whoever uses the browser after a sign-out gets nothing that was answered before it
    for name in outcome.session_removed:
        session.pop(name, None)
    session.update(_SESSION_JSON.loads(outcome.session_set))
    return _mark_answered(Response(outcome.body, outcome.status, outcome.headers))


def _mark_answered(response: Response) -> Response:
    visitor.set_cookie(response, _LAST_ANSWER, new_key())
    return response
