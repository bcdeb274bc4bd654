"""Who is at the other end of a page: whether they are the host, and which seats their browser holds."""

from contextlib import suppress
from datetime import timedelta

from flask import current_app, request, session
from werkzeug import Response

from pbem.host.errors import WrongToken
from pbem.host.records import Ticket
from pbem.host.service import Host

HOST_EXTENSION = "pbem"
COOKIE_LIFETIME = timedelta(days=400)
"""The most that browsers allow. A game by mail can last a year."""
HOST_LIFETIME = timedelta(days=30)
MOST_SEATS = 50
"""More cookies than this would outgrow a proxy's limit on headers. The link in a mail opens a forgotten seat again."""


def current_host() -> Host:
    host: Host = current_app.extensions[HOST_EXTENSION]
    return host


def is_host() -> bool:
    return bool(session.get("host_until", 0) > current_host().clock().timestamp())


def sign_in_as_host() -> None:
    session["host_until"] = int((current_host().clock() + HOST_LIFETIME).timestamp())


def sign_out(response: Response) -> None:
    session.clear()
    for name in _seat_cookies():
        _set_cookie(response, name, "", timedelta(0))


def hold_seat(response: Response, ticket: Ticket, token: str) -> None:
    """Each seat has its own cookie, so that tabs cannot overwrite each other's. Browsers send the oldest first."""
    name = f"{_prefix()}{ticket.game}.{ticket.seat}"
    others = [other for other in _seat_cookies() if other != name]
    for oldest in others[: 1 - MOST_SEATS]:
        _set_cookie(response, oldest, "", timedelta(0))
    _set_cookie(response, name, token, COOKIE_LIFETIME)


def tickets(game: str | None = None) -> list[Ticket]:
    """The seats of this browser's cookies, in one game or in all. Each token is checked every time."""
    found = []
    for name in _seat_cookies():
        if game is None or name.startswith(f"{_prefix()}{game}."):
            with suppress(WrongToken):
                found.append(current_host().seat_for(request.cookies[name]))
    return [ticket for ticket in found if game in (None, ticket.game)]


def seats_in(game: str) -> set[str]:
    """Being the host adds the seats that the host kept, and never an invited player's."""
    kept = current_host().kept_links(game) if is_host() else {}
    return {ticket.seat for ticket in tickets(game)} | set(kept)


def _prefix() -> str:
    return f"{current_app.config['SESSION_COOKIE_NAME']}-seat."


def _seat_cookies() -> list[str]:
    return [name for name in request.cookies if name.startswith(_prefix())]


def _set_cookie(response: Response, name: str, value: str, lifetime: timedelta) -> None:
    secure = current_app.config["SESSION_COOKIE_SECURE"]
    response.set_cookie(name, value, max_age=lifetime, secure=secure, httponly=True, samesite="Lax")
