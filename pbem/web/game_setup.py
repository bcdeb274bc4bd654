"""What every form that starts a game shares: who takes which seat, the terms, and the limits on its creator."""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from typing import Any

from flask import jsonify, redirect, request, url_for
from werkzeug import Response

from pbem.engine.contract import Module
from pbem.engine.registry import named
from pbem.errors import BadRequest
from pbem.host import (
    BOT,
    HOST,
    SAMPLE,
    SAMPLE_TITLE,
    TIMEOUTS,
    BoxChoice,
    Terms,
    box_options,
    expect_fair_seating,
    read_address,
)
from pbem.web import visitor
from pbem.web.visitor import current_host


def read_holders(module: Module, seats: Collection[str], optional: Collection[str] = ()) -> dict[str, str]:
    """Reads each seat's address, `BOT` or `HOST` from `parts/seat_holders.html`. Raises `BadRequest`."""
    account, holders = visitor.expect_account(), {}
    for seat in (*seats, *optional):
        choice, typed = request.form.get(f"holder-{seat}"), request.form.get(f"address-{seat}", "").strip()
        if choice in ("me", BOT):
            holders[seat] = account.holder if choice == "me" else BOT
        elif seat in optional and choice != "invite":
            continue
        elif typed:
            holders[seat] = read_address(typed)  # so that nobody can type "host"
        else:
            name = named(seat, module.id)
            raise BadRequest(f"Give the e-mail address of the player whom you invite to the {name} seat.")
    expect_fair_seating(module, holders, account.holder, is_host=account.is_host)
    return holders


def box_from_form(module: Module) -> BoxChoice | None:
    typed, account = request.values.get("box", "") if module.takes_box else "", visitor.expect_account()
    return current_host().boxes.choose(account.id, typed, request.values.get("setup", "")) if typed else None


def options_from_form(module: Module, box: BoxChoice | None) -> dict[str, str]:
    typed = {
        each.key: request.values[key] for each in module.options if (key := f"option-{each.key}") in request.values
    }
    return (box_options(module, box) if box else {}) | typed


def terms_from_form(module: Module, options: Mapping[str, str]) -> Terms:
    """Reads `parts/terms.html`. Raises `BadRequest`."""
    return current_host().read_terms(module, visitor.expect_account().id, options, request.values)


def terms_context(module: Module, box: BoxChoice | None) -> dict[str, object]:
    """What `parts/terms.html` needs."""
    owned = current_host().boxes.owned(visitor.expect_account().id) if module.takes_box else ()
    return {
        "module": module,
        "timeouts": TIMEOUTS,
        "box": box,
        "boxes": [each for each in owned if not each.removed],
        "sample": (SAMPLE, SAMPLE_TITLE),
        "defaults": box_options(module, box) if box else {},
    }


def read_inviting(holders: Mapping[str, str]) -> dict[str, Any]:
    """The arguments that say how a new game's players are invited."""
    account = visitor.expect_account()
    # An invitation never gives the creator's address away.
    news = f"It was started by {account.name or ('the host' if account.is_host else 'a player of this site')}."
    propose_notary = False if account.is_host and request.form.get("notary") == "none" else None
    return {"mailed": needs_mail(holders), "news": news, "propose_notary": propose_notary}


def needs_mail(holders: Mapping[str, str]) -> bool:
    """Whether the game sends mail. Somebody who plays alone, or with the computer, needs none."""
    return not set(holders.values()) <= {visitor.expect_account().holder, BOT}


def creation_limits(holders: Mapping[str, str]) -> AbstractContextManager[None]:
    """Counts a new game and its invitations against the account's limits. Raises `TooOften`."""
    account = visitor.expect_account()
    invitations = sum(holder not in (account.holder, BOT, HOST) for holder in holders.values())
    return current_host().accounts.starting_a_game(account, invitations)


def created_response(game: str, holders: Mapping[str, str]) -> Response:
    """The page's script joins the creator's seats, with phrases that it makes only now that the server's seed is fixed.

    It leaves out a seat that is asked to run a notary: joining would waive that, which is the player's own choice.
    """
    account = visitor.expect_account()
    seats = [seat for seat in holders if holders[seat] == account.holder]
    own = [url_for("game.page", game=game, seat=s) for s in seats if not current_host().dial_outs.command(game, s)]
    return go_on_to(url_for("game.page", game=game), join=own, name=account.name)


def go_on_to(page: str, **for_the_script: object) -> Response:
    """A redirect, or if `lobby.js` sent the form, what it is to do before it opens the page."""
    if request.accept_mimetypes.best != "application/json":
        return redirect(page, 303)
    response = jsonify(page=page, **for_the_script)
    response.headers["Refresh"] = f"0; url={page}"  # for a repeat that the browser sends without the script
    return response
