"""A small club and a large one, whose pages are asked for in turn by the same member.

The requests are made within this process, so that no cost of HTTP hides a difference.
"""

import secrets
import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from flask.testing import FlaskClient

from benchmarks.speed import stock
from benchmarks.speed.report import Row, timing
from benchmarks.speed.scale import in_turn, signed_in
from pbem.host import HOST, Account, Host, Settings, Terms
from pbem.host.accounts.accounts import account_for
from pbem.host.accounts.members import follow_name, member_at
from pbem.store import tournaments
from pbem.store.database import COMMON
from pbem.store.games import all_ids
from pbem.store.tournaments import TournamentRow
from pbem.web import create_app

_MODULE, _SEATS = "tabletop", ("red", "blue")
"""Its logs are short, and no page here reads a log."""
_HOST, _ENTRANTS = Account(HOST, None, ""), 6
_READER = "member0@example.org"


@dataclass(frozen=True)
class Club:
    members: int
    games: int


@dataclass(frozen=True)
class Clubs:
    small: Club
    large: Club
    homes: tuple[Path, Path]
    session: str
    pages: dict[str, tuple[str, float | None]]
    """By name: each one's path, and the largest ratio that meets its target."""


def stocked(folder: Path, small: Club, large: Club) -> Clubs:
    """Every game is rated, two in three are public, and one in five is running.

    The reader has the small club's average of games. In the large one they have one in a hundred of the others too,
    all finished, which is five times the average there.
    """
    homes = folder / "small", folder / "large"
    with Host(Settings(homes[0])) as host:
        members = _join(host, range(small.members))
        games = [_played(host, number, small.members) for number in range(small.games)]
        crosstable = _tournament(host)
        while letter := host.outbox.lease_next():
            host.outbox.sent(letter)
        session = signed_in(host, _READER)
        pages: dict[str, tuple[str, float | None]] = {
            "The front page": ("/", 1.5),
            "The club's page": ("/club", 1.5),
            "A crosstable": (f"/club/tournaments/{crosstable}", 1.5),
            "A member's page": (f"/club/members/{members[0]}", None),
            "A game's ratings": (f"/club/ratings/{_MODULE}", None),
            "A game's statistics": (f"/club/statistics/{_MODULE}", None),
        }
    shutil.copytree(*homes)
    with Host(Settings(homes[1])) as host:
        members += _join(host, range(small.members, large.members))
    stock.copy(homes[1], games, large.games - small.games, partial(_with_other_players, members))
    with Host(Settings(homes[1])) as host:
        _other_tournaments(host, crosstable, members[1:], games)
    return Clubs(small, large, homes, session, pages)


def small_and_large(clubs: Clubs, folder: Path, repeats: int) -> list[Row]:
    small, large = (shutil.copytree(home, folder / home.name) for home in clubs.homes)
    sizes = [f"{club.members:,} members and {club.games:,} games" for club in (clubs.small, clubs.large)]
    with Host(Settings(small)) as one, Host(Settings(large)) as other:
        clients, rows = [create_app(host).test_client() for host in (one, other)], []
        for client in clients:
            client.set_cookie("pbem-account", clubs.session)
        for name, (path, most) in clubs.pages.items():
            times = in_turn(partial(_seconds, clients, path), repeats)
            rows.append(timing(f"{name} with {sizes[1]}", *times, f"with {sizes[0]}", most))
    return rows


def _seconds(clients: Sequence[FlaskClient], path: str, club: int, repeat: int) -> float:
    start = time.perf_counter()
    if (status := clients[club].get(path).status_code) != 200:
        raise RuntimeError(f"{path} was answered with {status}.")
    return time.perf_counter() - start


def _address(number: int) -> str:
    return f"member{number}@example.org"


def _join(host: Host, numbers: range) -> list[str]:
    with host.storage.write(COMMON) as tx:
        for number in numbers:
            (account := account_for(tx, _address(number), host.clock())).name = f"Member {number}"
            follow_name(tx, account, host.clock())
        return [member_at(tx, _address(number), host.clock()).id for number in numbers]


def _pair(number: int, members: int) -> tuple[int, int]:
    first = number % members
    return first, (first + 1 + number // members % (members - 1)) % members


def _is_running(number: int) -> bool:
    return (number + number // 20) % 5 == 4


def _played(host: Host, number: int, members: int) -> str:
    seats = dict(zip(_SEATS, map(_address, _pair(number, members)), strict=True))
    game = host.create(_MODULE, seats, rated=True, public=number % 3 > 0, mailed=False)
    for seat in _SEATS:
        host.submit(game, seat, f"join {secrets.token_hex(8)}", via="api")
    if not _is_running(number):
        host.submit(game, _SEATS[number % 2], "resign confirm", via="api")
    return game


def _tournament(host: Host) -> str:
    """A double round robin of six, with half its games finished."""
    players = [_address(number) for number in range(_ENTRANTS)]
    id = host.organising.announce(_HOST, Terms(_MODULE, public=True, rated=True), {}, players, start=True)
    for number in range(_ENTRANTS * (_ENTRANTS - 1) // 2):
        host.running_tournaments.advance()
        game = next(each.game for each in host.tournaments.get(id, _HOST)[0].record.games if not each.ended)
        for seat in _SEATS:
            host.submit(game, seat, f"join {secrets.token_hex(8)}", via="api")
        host.submit(game, _SEATS[number % 2], "resign confirm", via="api")
    return id


def _other_tournaments(host: Host, model: str, members: Sequence[str], own_games: Sequence[str]) -> None:
    """Makes half of the large club's other games those of finished tournaments of six."""
    with host.storage.write() as tx:
        row, size = tx.get(TournamentRow, model), _ENTRANTS * (_ENTRANTS - 1)
        assert row
        free = sorted(set(all_ids(tx)) - {*own_games, *(each.game for each in tournaments.pairings(tx, model))})
        for number in range(len(free) // 2 // size):
            id = f"other{number}"
            tx.add(tournaments.TournamentRow.model_validate(row.model_dump(), update={"id": id, "state": "over"}))
            for place in range(_ENTRANTS):
                member = members[(number * _ENTRANTS + place) % len(members)]
                tx.add(
                    tournaments.EntrantRow(tournament=id, place=place, member=member, state="entered", number=place + 1)
                )
            for at, game in enumerate(free[number * size : (number + 1) * size]):
                tx.session.add(
                    tournaments.PairingRow(
                        tournament=id, label=f"{at // 3 + 1}.{at % 3 + 1}", game=game, first=1, second=2
                    )
                )


def _with_other_players(members: Sequence[str], row: dict[str, Any], number: int) -> dict[str, Any]:
    """Gives a copy's seats to two of the large club's members."""
    if "ended_at" in row:
        return row | {"ended_at": row["ended_at"] - timedelta(minutes=60 + number)}
    if "holder" not in row and "member" not in row:
        return row
    player = 1 + _pair(number, len(members) - 1)[_SEATS.index(row["seat"])]
    if number % 100 == 0 and row["seat"] == _SEATS[0]:
        player = 0
    return row | ({"member": members[player]} if "member" in row else {"address": _address(player)})
