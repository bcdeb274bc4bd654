"""Who sent a request: their account, if they are signed in, and the seats that their cookies hold."""

import ipaddress
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from flask import abort, current_app, g, redirect, request, session, url_for
from werkzeug import Response

from pbem.errors import WrongToken
from pbem.host import Account, GameInfo, Host, SeatRef, zones

HOST_EXTENSION = "pbem"
COOKIE_LIFETIME = timedelta(days=400)
"""The most that browsers allow. A game by mail can last a year."""
MOST_SEATS = 50
"""More cookies than this would outgrow a proxy's limit on headers. The link in a mail opens a forgotten seat again."""


def current_host() -> Host:
    host: Host = current_app.extensions[HOST_EXTENSION]
    return host


def client() -> str:
    """The network address that a rate limit counts against. One subscriber has a whole /64 of IPv6."""
    try:
        address = ipaddress.ip_address(request.remote_addr or "")
    except ValueError:
        return ""
    if isinstance(address, ipaddress.IPv6Address):
        return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
    return str(address)


def session_token() -> str:
    return cookie("account")


def cookie(name: str) -> str:
    return request.cookies.get(_name(name), "")


def set_cookie(response: Response, name: str, value: str) -> None:
    _set_cookie(response, _name(name), value, COOKIE_LIFETIME)


def account() -> Account | None:
    if "account" not in g:
        g.account = current_host().accounts.signed_in(token) if (token := session_token()) else None
    found: Account | None = g.account
    return found


def is_host() -> bool:
    return (found := account()) is not None and found.is_host


def expect_account(*, back: str | None = None) -> Account:
    """The visitor's account. Without one, redirects to sign in, and from there `back` or to this page."""
    return account() or abort(redirect(url_for("sign_in.ask", next=back or request.full_path.removesuffix("?")), 303))


def expect_host(does: str) -> None:
    if not is_host():
        abort(403, f'Only the host {does}. To sign in as the host, open the link that "pbem signin" prints.')


def sign_in(response: Response, token: str) -> None:
    """Sets the account's cookie. The CSRF token is in another, so a form in another tab stays good."""
    _end_session()
    set_cookie(response, "account", token)


def sign_out(response: Response) -> None:
    """Clears the account and the seats. The CSRF token stays, so that a second tap is recognised as a repeat."""
    _end_session()
    kept = {"csrf_token": session.get("csrf_token"), "sign_outs": sign_outs() + 1}
    session.clear()
    session.update(kept)
    for name in (_name("account"), *_seat_cookies()):
        _set_cookie(response, name, "", timedelta(0))


def sign_outs() -> int:
    """How often this browser has signed out."""
    count: int = session.get("sign_outs", 0)
    return count


def hold_seat(response: Response, seat_ref: SeatRef, token: str) -> None:
    """Stores a seat's token in its own cookie, so tabs cannot overwrite each other's. The oldest are sent first."""
    name = _name(f"seat.{seat_ref.game}.{seat_ref.seat}")
    others = [other for other in _seat_cookies() if other != name]
    for oldest in others[: 1 - MOST_SEATS]:
        _set_cookie(response, oldest, "", timedelta(0))
    _set_cookie(response, name, token, COOKIE_LIFETIME)


def held_seats(game: str | None = None) -> list[SeatRef]:
    """The seats of the account and of this browser's cookies, in one game or in all. All are checked every time."""
    host, signed_in = current_host(), account()
    found = host.seating.held(signed_in, game) if signed_in else []
    for name in _seat_cookies(game):
        with suppress(WrongToken):
            found.append(host.seat_for(request.cookies[name]))
    return [seat_ref for seat_ref in found if game in (None, seat_ref.game)]


def seats_in(game: str) -> set[str]:
    """The visitor's seats in a game. Being the host adds those that the host kept, never an invited player's."""
    return {seat_ref.seat for seat_ref in held_seats(game)}


def known_among(games: Sequence[GameInfo]) -> list[GameInfo]:
    """The games that this visitor may know of: public ones and their own, or all for the host."""
    if is_host() or all(info.public for info in games):
        return list(games)
    held = {seat_ref.game for seat_ref in held_seats()}
    return [info for info in games if info.public or info.id in held]


def may_know(game: str) -> bool:
    return bool(known_among(current_host().games([game])))


def why_locked_out(game: str) -> str:
    """Why the link by which this browser once held a seat in the game has stopped working. Empty if none has."""
    tokens = (request.cookies[name] for name in _seat_cookies(game))
    return next(filter(None, map(current_host().why_dead, tokens)), "")


def adopt_zone(game: str, seat: str, as_of: int | None) -> None:
    """Saves the time zone that the browser sent with a form. For a seat with no address, only the session has it."""
    if (found := zones().get(request.form.get("browser-zone", "").lower(), "UTC")) != "UTC":
        session["zone"] = found
        current_host().contacts.adopt_zone(game, seat, found, as_of=as_of)


def zone() -> str:
    return zones().get(session.get("zone", "").lower(), "UTC")


def _end_session() -> None:
    if token := session_token():
        current_host().accounts.sign_out(token)


def _name(cookie: str) -> str:
    return f"{current_app.config['SESSION_COOKIE_NAME']}-{cookie}"


def _seat_cookies(game: str | None = None) -> list[str]:
    return [name for name in request.cookies if name.startswith(_name("seat." if game is None else f"seat.{game}."))]


def _set_cookie(response: Response, name: str, value: str, lifetime: timedelta) -> None:
    secure = current_app.config["SESSION_COOKIE_SECURE"]
    response.set_cookie(name, value, max_age=lifetime, secure=secure, httponly=True, samesite="Lax")
