"""A small site and a large one, which hold the same real games and are asked the same things in turn."""

import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.speed import servers, stock
from benchmarks.speed.rehearsal import Rehearsed, new_game, scripts
from benchmarks.speed.report import Row, figure, timing
from pbem.host import AccountMail, Host, Settings
from pbem.mail.notifier import send_notices

MOST_MEGABYTES = 150

_MY_GAMES = 10


@dataclass(frozen=True)
class Sites:
    small: Rehearsed
    large: Rehearsed
    games: list[str]
    """Those that can be opened, but for the two with scripts."""
    many: int
    session: str


def stocked(folder: Path, few: int, many: int, most: int | None) -> Sites:
    small, large = folder / "small", folder / "large"
    with Host(Settings(small)) as host:
        games = stock.played(host, ["me" if number < _MY_GAMES else str(number) for number in range(few - 2)])
        timed, mailed = new_game(host, "timed", mailed=False), new_game(host, "mailed")
        session = signed_in(host, "italian.me@example.org")
    both = scripts(small, [timed, mailed], most)
    shutil.copytree(small, large)
    stock.copy(large, games, many - few)
    return Sites(Rehearsed(small, both), Rehearsed(large, both), games, many, session)


def small_and_large(stocks: Sites, folder: Path, repeats: int) -> list[Row]:
    homes = small, large = stocks.small.copy(folder / "small"), stocks.large.copy(folder / "large")
    games, session, (script, mailed) = stocks.games, stocks.session, stocks.small.scripts
    with Host(Settings(small)) as one, Host(Settings(large)) as other:
        hosts = (one, other)
        ticks = in_turn(lambda site, _: _seconds(lambda: _tick(hosts[site])), repeats)
        sweeps = in_turn(lambda site, _: _seconds(lambda: _sweep(hosts[site])), 1)
    with ExitStack() as stack:
        sites = stack.enter_context(servers.running(*map(servers.site, homes)))
        clients = [stack.enter_context(site.client()) for site in sites]
        time.sleep(2 * sweeps[0])  # a server begins with a sweep
        for client in clients:
            for game in games:  # as many in memory as it will ever hold
                client.request(f"/api/v1/games/{game}", {})
        lists = in_turn(lambda site, _: clients[site].request("/", {"Cookie": f"pbem-account={session}"}), repeats)
        if any(game.encode() not in client.answer for client in clients for game in games[:_MY_GAMES]):
            raise RuntimeError("The front page does not list the player's games.")
        orders = in_turn(lambda site, at: clients[site].order(script.game, script.moves[at]), len(script.moves))
        for client in clients:  # for the memory that pages and mail with maps take
            client.expect(script, script.moves[-1])
            client.request(f"/games/{script.game}", {})
            for move in mailed.moves[:repeats]:
                client.order(mailed.game, move)
        for home in homes:
            servers.await_mail(stack.enter_context(Host(Settings(home))))
        floor, peak = (site.peak_megabytes() for site in sites)

    large_is, small_is = f"with {stocks.many:,} games", f"with {len(games) + 2}"
    rows = [
        timing(f'"My games" {large_is}', *lists, small_is, most=1.5),
        timing(f"An order {large_is}", *orders, small_is, most=1.5),
        timing(f"A scheduler tick {large_is}", *ticks, small_is, most=1.5),
        timing(f"The quarter-hourly sweep {large_is}", *sweeps, small_is),
    ]
    if floor and peak:
        sizes = f"{peak:.0f} MB", f"{floor:.0f} MB, {small_is}"
        cells = figure(f"The server's peak memory {large_is}", *sizes, peak / floor, f"under {MOST_MEGABYTES} MB")
        rows.append(Row(cells, peak, "{:.0f} MB", met=peak < MOST_MEGABYTES))
    return rows


def signed_in(host: Host, address: str) -> str:
    """The token of a session."""
    host.sign_ins.ask(address, browser="benchmark", client="")
    letter = host.outbox.lease_next()
    assert isinstance(letter, AccountMail)
    host.outbox.sent(letter)
    return host.sign_ins.by_link(letter.token)


def _tick(host: Host) -> None:
    """All that the scheduler polls for."""
    send_notices(host)
    host.bots.play()
    host.rolls.collect()
    host.clocks.tick()


def _sweep(host: Host) -> None:
    host.mend_summaries()
    host.clocks.mend()
    host.old_results.fill_in()


def _seconds(work: Callable[[], None]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(measure: Callable[[int, int], float], repeats: int) -> tuple[float, float]:
    """The medians of the large site, 1, and of the small one, 0. They take turns to go first."""
    times: tuple[list[float], list[float]] = ([], [])
    for repeat in range(repeats):
        for site in (repeat % 2, 1 - repeat % 2):
            times[site].append(measure(site, repeat))
    return median(times[1]), median(times[0])
