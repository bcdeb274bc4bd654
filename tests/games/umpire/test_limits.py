"""The umpired games' own limits: each is reached, and ten times as much is refused."""

import pytest

from pbem.games.tabletop import MODULE
from tests.games.umpire.club import Club
from tests.support.memory import memory_cap

pytestmark = pytest.mark.long


@pytest.mark.parametrize(
    ("limit", "line", "reason"),
    [
        (100, "deck d{} 1-50", "can make 100 decks"),
        (20, "report that fact {}", "20 reports waiting"),
        (100, "choose line {}", "at most 100 lines"),
        (500, "note plan {}", "500 secrets"),
    ],
)
def test_a_count_stops_at_its_limit(limit, line, reason):
    club, accepted = Club(MODULE), 0
    club.play("red", "simultaneous plans")
    with memory_cap(100):
        for number in range(limit * 10):
            refused = club.send("red", line.format(number)).refused
            assert refused is None or reason in refused.reason
            accepted += refused is None
    assert accepted == limit


@pytest.mark.parametrize(
    ("limit", "line", "reason"),
    [
        (1000, lambda n: f"deck big {n}x Fire", "holds 1000 cards"),
        (1000, lambda n: f"deck run 1-{n}", "holds 1000 cards"),
        (80, lambda n: f"deck long {'x' * n}", "at most 80 characters"),
        (50, lambda n: f"draw {n} from main", "1 to 50 cards"),
    ],
)
def test_a_size_is_taken_at_its_limit_and_refused_past_it(limit, line, reason):
    club = Club(MODULE)
    club.play("red", "deck main 1-1000")
    with memory_cap(100):
        for size in (limit + 1, limit * 10):
            club.refuse("red", line(size), reason)
        assert club.send("red", line(limit), [1] * limit).refused is None
