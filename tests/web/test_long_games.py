"""What a page costs in a long game, or after many take-backs. Work is counted, never timed."""

import re
from collections import Counter

import pytest
from sqlalchemy import Connection

from pbem.audit import verify as verifying
from pbem.host.cache import GameCache
from pbem.host.creation.fork_identities import MOST_ANCESTORS
from pbem.host.queries.replay_index import CHECKPOINT_EVERY, MOST_CHECKPOINTS
from pbem.host.repository import log_reader
from pbem.web import create_app
from pbem.web import game as game_pages
from tests.support import forking
from tests.support.hosting import play, started
from tests.support.memory import memory_cap
from tests.web.visitor import Visitor

pytestmark = pytest.mark.long


@pytest.fixture
def host(open_host):
    return open_host(modules=forking.MODULES)


@pytest.fixture
def work(monkeypatch):
    """Counts signatures checked, orders put to the rules, and statements."""
    counts = Counter()

    def count(kind, owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, **named: counts.update([kind]) or real(*given, **named))

    count("signatures", log_reader, "is_signed")
    count("signatures", verifying, "is_signed")
    count("orders", forking.SealedRules, "apply")
    count("statements", Connection, "execute")
    return counts


def cost(work, visitor, path):
    work.clear()
    assert visitor.get(path).status == 200
    return work.copy()


@pytest.mark.parametrize("public", [True, False])
@pytest.mark.parametrize("most", [12, MOST_ANCESTORS])
def test_take_backs_add_no_statements_to_the_front_page_or_to_a_games(host, ann, work, public, most):
    game, statements = started(host, public=public), {}
    for done in range(1, most + 1):
        game = forking.taken_back(host, game, 2)
        if done in (3, most):
            ann.take_seat(host, game, "red")
            with memory_cap(50):
                pages = ("/", f"/games/{game}?seat=red")
                statements[done] = [cost(work, ann, path)["statements"] for path in pages]
    front, table = (late - early for early, late in zip(statements[3], statements[most], strict=True))
    assert front <= 4 and table <= 2, statements  # the visitor holds one more seat, whose token is looked up twice


@pytest.mark.parametrize("events", [1500, 30_000])
def test_report_log_and_audit_go_on_from_their_last_result(host, ann, bob, work, events):
    game, other = started(host, public=True), forking.under_way(host, public=True)
    while host.seat_view(game, None).seq < events:
        play(host, game, "red", "seal a plan\n" + "peek\n" * 150)
    ann.take_seat(host, game, "red")
    pages = [f"/games/{game}/{page}" for page in ("report", "log", "audit")]
    since_checkpoint = max(CHECKPOINT_EVERY, events // MOST_CHECKPOINTS)
    with memory_cap(350):
        assert sum(cost(work, ann, page)["signatures"] for page in pages) >= events
        for page in pages:
            bob.get(page.replace(game, other))  # a look at another game throws nothing away
            for visitor in (ann, bob):
                again = cost(work, visitor, page)
                assert (again["signatures"], again["orders"]) == (0, 0)
        for order in ("peek", "unseal"):  # the second opens events that were sealed
            play(host, game, "red", order)
            for page in pages:
                after = cost(work, bob, page)
                assert after["signatures"] <= 4 and after["orders"] <= since_checkpoint + 2, (page, after)
        assert len(ann.get(pages[0]).html) < 200_000 and b"seal a plan" in bob.get(pages[1]).response.data


def test_every_line_of_the_report_is_on_exactly_one_page(host, monkeypatch):
    monkeypatch.setattr(game_pages, "REPORT_LINES_A_PAGE", 10)
    game, visitor = started(host), Visitor(create_app(host))
    play(host, game, "red", "peek\n" * 25)
    visitor.take_seat(host, game, "red")

    def lines(query):
        report = visitor.get(f"/games/{game}/report{query}").html.partition('class="report"')[2]
        return re.findall("<(?:p|h3)>(.*?)</", report)

    paged = [line for number in (1, 2, 3) for line in lines(f"?page={number}")]
    assert paged == [line.text for line in host.whole_report(game, "red")] and len(paged) >= 25
    assert lines("") == lines("?page=x") == lines("?page=99") == lines("?page=3") != lines("?page=-1")


def test_the_cache_keeps_its_largest_game_beside_small_ones():
    cache = GameCache(3, 10, len)
    for game, value in (("large", "x" * 99), ("a", "12345"), ("b", "12345")):
        cache.put(game, value)
    assert cache.get("large")
    cache.put("larger", "x" * 100)
    assert [bool(cache.get(game)) for game in ("large", "a", "b", "larger")] == [False, True, True, True]
