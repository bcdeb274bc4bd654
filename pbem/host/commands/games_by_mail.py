"""Starts games by mail: new ones, forks and rematches. Each line's docstring is its help."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Annotated, Any

from pbem.engine import registry
from pbem.engine.blocks import Block, Grid, Notes
from pbem.engine.contract import Module
from pbem.engine.orders import Order, Term, Text
from pbem.engine.registry import named
from pbem.errors import BadRequest
from pbem.host.accounts.accounts import Account, Accounts
from pbem.host.commands.account_inbox import AccountLines
from pbem.host.commands.new_games import NewGames
from pbem.host.commands.rematches import Rematches, rematch_holders
from pbem.host.commands.seating import SeatService
from pbem.host.creation.clock_choice import CLOCK_FIELDS, clock_from
from pbem.host.creation.setup import expect_fair_seating
from pbem.host.creation.terms import TERMS_FIELDS, is_public, read_terms
from pbem.host.messaging.mail_lines import GAME
from pbem.host.model.addresses import read_address
from pbem.host.model.records import BOT, HOST
from pbem.host.queries.catalogue import Catalogue
from pbem.host.repository.game_repository import GameRepository
from pbem.host.uploads.box_imports import BoxImports
from pbem.host.uploads.boxes import SAMPLE, Boxes
from pbem.host.wording.clocks import TIMEOUTS

_MODULE = Term("MODULE", 'a name from the list that "modules" brings')
_FOR_EVERY_GAME = {
    "time": "The time for a decision, such as 3d or 36h. Without it there is no clock",
    "timeout": f"What happens when time runs out: {', '.join(TIMEOUTS)}",
    "holidays": "Each player's days of holiday",
    "increment": "For a bank of time: what each move adds, such as 1d",
    "bank": "For a bank of time: the most that can be saved, such as 7d",
    "weekends": "count, or off to stop the clock for them",
    "access": "private, or public to let anybody watch",
    "rated": "no, or yes if the result is to count towards the players' ratings",
}
_FOR_A_BOX = {"box": f"One of your boxes, or {SAMPLE}", "setup": "One of its set-ups, by name or number"}
_STRAIGHT_QUOTES = str.maketrans("“”„«»", '"' * 5)


class ListModules(Order, frozen=True):
    """List the games that can be played here, or one game's seats and settings."""

    syntax = "modules [{module}]"
    module: Annotated[str, _MODULE] = ""


class NewGame(Order, frozen=True):
    """Start a game. Give each seat as SEAT=me, SEAT=bot or SEAT=ADDRESS, and any other setting as NAME=VALUE."""

    syntax = "new {module} [{settings}]"
    module: Annotated[str, _MODULE]
    settings: Text = ""


class ForkGame(Order, frozen=True):
    """Go on from an event of a finished game, yours or a public one. Give its seats and clock as for a new game."""

    syntax = "fork {game} {event} [{settings}]"
    game: Annotated[str, GAME]
    event: int
    settings: Text = ""


class SaveSetup(Order, frozen=True):
    """Save the position of one of your games as a further set-up of its box, under this name."""

    syntax = "save setup {game} {name}"
    game: Annotated[str, GAME]
    name: Text


def read_settings(text: str) -> dict[str, str]:
    """Reads `NAME=VALUE` pairs. A value with spaces stands in double quotes."""
    words = shlex.shlex(text.translate(_STRAIGHT_QUOTES), posix=True)
    words.whitespace_split, words.quotes, words.commenters, words.escape = True, '"', "", ""
    try:
        pairs = [word.removesuffix(",").partition("=") for word in words]
    except ValueError:
        raise BadRequest("A double quote is not closed.") from None
    found: dict[str, str] = {}
    for name, equals, value in pairs:
        if not (name and equals and value):
            raise BadRequest(
                f'"{name[:40]}{equals}" is not written as NAME=VALUE. Put no space beside the "=", put a value with '
                "spaces in double quotes, and leave an empty line below the settings."
            )
        if name.lower() in found:
            raise BadRequest(f'"{name[:40]}" is given twice.')
        found[name.lower()] = value
    return found


@dataclass(frozen=True)
class GamesByMail:
    """The creator's limits and the rules on seats are those of the site's forms."""

    modules: Mapping[str, Module]
    repository: GameRepository
    accounts: Accounts
    seating: SeatService
    catalogue: Catalogue
    boxes: Boxes
    box_imports: BoxImports
    new_games: NewGames
    rematches: Rematches

    def lines(self) -> AccountLines:
        return {ListModules: self._modules, NewGame: self._new, ForkGame: self._fork, SaveSetup: self._save_setup}

    # In a reply about a finished game, with its players

    def rematch(self, account: Account, game: str, *, swap: bool) -> str:
        with self.rematches.lock(game):
            if again := self.rematches.of(game):
                return f"There is a rematch already, game {again}. Reply to its invitation."
            holders = rematch_holders(info := self.catalogue.game(game), swap=swap)
            with self._limits(account, holders):
                return _started("The rematch", self.rematches.start(info, holders, mailed=True))

    def fork_with_its_players(self, account: Account, game: str, event: int) -> str:
        info = self.catalogue.game(game)
        if gone := [named(seat.seat, info.module) for seat in info.seats if seat.empty]:
            raise BadRequest(f'The {gone[0]} player has left. To fork it with others, send "mail account".')
        holders = {seat.seat: seat.address or seat.holder for seat in info.seats}
        with self._limits(account, holders):
            fork = self.new_games.fork(
                game, event, holders, clock=info.clock, news=_started_by(account), propose_notary=None
            )
        return _started("The fork", fork)

    # In a reply about an account

    def _modules(self, account: Account, line: ListModules) -> Sequence[Block]:
        if not line.module:
            rows = tuple((each.id, each.title, " ".join(each.seats)) for each in self.modules.values())
            return (Grid("Games", ("Module", "Title", "Seats"), rows),)
        module = registry.find(line.module, self.modules)
        who = "me, bot or an address" if module.bot else "me or an address"
        settings = dict.fromkeys(module.seats, who) | dict.fromkeys(module.optional_seats, f"If wanted: {who}")
        for option in (*module.options, module.sides_option):
            choices = "; ".join(f"{value} ({about})" for value, about in option.choices.items()) or option.default
            settings[option.key] = f"{option.label}: {choices}" if choices else option.label
        settings |= (_FOR_A_BOX if module.takes_box else {}) | _FOR_EVERY_GAME
        example = " ".join(f"{seat}={'friend@example.org' if at else 'me'}" for at, seat in enumerate(module.seats))
        owned = tuple(box.title for box in self.boxes.owned(account.id) if module.takes_box and not box.removed)
        return (
            Notes(module.title, (module.about, f"For example: new {module.id} {example} time=3d")),
            Grid("Settings", ("Name", "Value. Of a list of choices, the first is the default"), (*settings.items(),)),
            *([Notes("Your boxes", owned)] if owned else []),
        )

    def _new(self, account: Account, line: NewGame) -> str:
        module, given = registry.find(line.module, self.modules), read_settings(line.settings)
        options = {each.key: given.pop(each.key) for each in module.options if each.key in given}
        fields = {name: given.pop(name) for name in TERMS_FIELDS if name in given}
        terms = read_terms(self.boxes, module, account.id, options, fields)
        seating = module.seats_for(terms.all_options if terms.box else module.settle(options, list(given)))
        holders = _holders(account, module, given, *seating)
        with self._limits(account, holders):
            game = self.new_games.start(terms, holders, news=_started_by(account))
        return _started("The game", game)

    def _fork(self, account: Account, line: ForkGame) -> str:
        played = bool(self.seating.held(account, line.game))
        infos = [info for info in self.catalogue.listed([line.game]) if played or info.public or account.is_host]
        if not infos:
            raise BadRequest(f"There is no game {line.game[:40]} that is yours or public.")
        (info,), given = infos, read_settings(line.settings)
        if "rated" in given:
            raise BadRequest('A fork cannot be rated. Leave "rated" out.')
        fields = {name: given.pop(name, "") for name in (*CLOCK_FIELDS, "access")}
        choices: dict[str, Any] = {"clock": clock_from(fields), "public": is_public(fields), "propose_notary": None}
        holders = _holders(account, registry.find(info.module, self.modules), given, [seat.seat for seat in info.seats])
        box = self.boxes.of_game(info.id)
        choices |= {"with_attachments": played, "with_box": box is not None and self.boxes.owns(account.id, box)}
        with self._limits(account, holders):
            fork = self.new_games.fork(info.id, line.event, holders, news=_started_by(account), **choices)
        return _started("The fork", fork)

    def _save_setup(self, account: Account, line: SaveSetup) -> str:
        if not (held := self.seating.held(account, line.game)):
            raise BadRequest(f"You have no seat in game {line.game[:40]}.")
        with self.repository.reading(line.game) as live:
            view = live.seat_view(held[0].seat)
        with self._limits(account, {}):
            saved, notes = self.box_imports.save_setup(account.id, view, line.name)
        return " ".join((f"The set-up {saved.contents.setups[saved.setup].public.name} is saved.", *notes))

    def _limits(self, account: Account, holders: Mapping[str, str]) -> AbstractContextManager[None]:
        invitations = sum(holder.lower() not in (account.holder, BOT, HOST) for holder in holders.values())
        return self.accounts.starting_a_game(account, invitations)


def _holders(
    account: Account, module: Module, given: Mapping[str, str], seats: Collection[str], optional: Collection[str] = ()
) -> dict[str, str]:
    if unknown := [name for name in given if name not in (*seats, *optional)]:
        known = ", ".join((*seats, *optional))
        raise BadRequest(f'"{unknown[0][:40]}" is no seat or setting of this game. Its seats are {known}.')
    if missing := [seat for seat in seats if seat not in given]:
        raise BadRequest(f"Nobody has the seat {missing[0]}. Add {missing[0]}=me, or =bot, or = and an address.")
    words = {"me": account.holder, BOT: BOT}
    holders = {seat: words.get(typed.lower()) or read_address(typed) for seat, typed in given.items()}
    expect_fair_seating(module, holders, account.holder, is_host=account.is_host)
    return holders


def _started_by(account: Account) -> str:
    """An invitation never gives the creator's address away."""
    return f"It was started by {account.name or ('the host' if account.is_host else 'another player')}."


def _started(what: str, game: str) -> str:
    return f"{what} has the id {game}. Each player gets an invitation, and joins by replying to it."
