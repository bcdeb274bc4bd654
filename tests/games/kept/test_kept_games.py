"""A change of the rules that would alter a kept game fails here. Such a change needs a new revision."""

import gzip
import re
import subprocess
import sys

import pytest

from pbem.audit.verify import verify
from pbem.engine import registry
from pbem.engine.orders import Question
from pbem.games.somaliland import MODULE as SOMALILAND
from pbem.games.tabletop import MODULE as TABLETOP
from pbem.games.tabletop.rules import TabletopRules
from pbem.games.umpire.board.orders import MoveBy, RevealPieces
from pbem.games.umpire.module import BOARD
from tests.games.kept import players, record
from tests.games.kept.transcripts import FOLDER, SIGNED_LOGS, Astray, Transcript, kind_of

MODULES = registry.installed()
NEVER_LOGGED = (Question, MoveBy, RevealPieces)
"""The last two are expanded into other orders."""


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*/*.xz")), ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_kept_game_replays_through_the_same_positions(path):
    Transcript.read(path).check()


@pytest.mark.parametrize("path", SIGNED_LOGS, ids=lambda path: path.name)
def test_a_signed_log_still_verifies_and_has_its_transcript(path):
    verdict = verify(gzip.decompress(path.read_bytes()), MODULES)
    assert (verdict.failure, verdict.complete) == (None, True)
    assert verdict.standard_data, f"add {verdict.data_hash} to the module's earlier_data"
    assert any(FOLDER.glob(f"*/{path.stem}.xz"))


def test_every_revision_of_every_module_has_kept_games():
    revisions = {f"{name}-{number + 1}" for name, module in MODULES.items() for number in range(module.revision)}
    assert {path.parent.name for path in FOLDER.glob("*/seed-*.xz")} == revisions, "run tests.games.kept.record"


def test_every_order_and_every_way_to_play_is_in_a_kept_game_of_the_newest_revision():
    """An order that several modules share needs a game of only one of them."""
    wanted, used = {"sides-by=lot", "sides-by=bid"}, set()
    for name, module in MODULES.items():
        kept = [Transcript.read(path) for path in FOLDER.glob(f"{name}-{module.revision}/*.xz")]
        its = set().union(*(each.uses() for each in kept))
        assert "board=on" in its or BOARD not in module.options, f"{name} has no kept game on the board"
        assert any("box" in each.setup["data"] for each in kept) == module.takes_box, f"{name} has none with a box"
        orders = {order for each in kept for order in each.new_match().rules.grammar.orders}
        wanted |= {kind_of(order) for order in orders if not issubclass(order, NEVER_LOGGED)}
        used |= its
    assert wanted - used == set(), "run tests.games.kept.record"


def test_the_recorder_adds_games_and_changes_none(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "FOLDER", tmp_path)
    monkeypatch.setattr(record, "SIGNED_LOGS", [path for path in SIGNED_LOGS if "tabletop" in path.name])
    monkeypatch.setattr(players, "CARELESS_TRIES", 80)
    record.record.callback(TABLETOP.id, count=2, first_seed=0, steps=1000)
    first = {path: path.read_bytes() for path in tmp_path.glob("*/*")}
    record.record.callback(TABLETOP.id, count=3, first_seed=0, steps=1000)
    assert {path: path.read_bytes() for path in first} == first
    seeded = list(tmp_path.glob("*/seed-*"))
    assert len(seeded) == 3
    for path in seeded:
        Transcript.read(path).check()


@pytest.mark.parametrize("seed", [0, 1], ids=["bots", "careless"])
def test_the_recorders_players_can_play_somaliland(seed, monkeypatch):
    monkeypatch.setattr(players, "MOST_TRIES", 80)
    assert players.game(SOMALILAND, seed).with_positions().check().handoffs > 1


def test_the_games_that_tests_play_can_be_recorded():
    script = (
        "from pbem.games.tabletop import MODULE; from tests.games.kept import scripted\n"
        "games = scripted.games(MODULE, ['tests/games/tabletop/test_tabletop.py'])\n"
        "assert {'order', 'roll', 'refused'} <= {step[1] for game in games for step in game.with_positions().steps}"
    )
    subprocess.run([sys.executable, "-c", script], cwd=FOLDER.parents[3], check=True)


@pytest.fixture
def transcript():
    return Transcript.read(min(FOLDER.glob("tabletop-1/seed-*.xz")))


def test_a_changed_position_is_told_with_its_place_and_its_orders(transcript, monkeypatch):
    apply = TabletopRules.apply

    def skipping_a_turn(rules, state, *rest):
        apply(rules, state, *rest)
        state.turn += state.turn == 2

    monkeypatch.setattr(TabletopRules, "apply", skipping_a_turn)
    told = r"At event \d+, with \d+ hand-offs made, the position differs.* turn: kept 2, now 3\n.*\d+ \S+: pass"
    with pytest.raises(Astray, match=re.compile(told, re.DOTALL)):
        transcript.check()


def test_an_order_that_is_no_longer_refused_is_told(transcript):
    at = next(at for at, step in enumerate(transcript.steps) if step[1] == "refused")
    transcript.steps[at][3] = "note allowed at any time"
    with pytest.raises(Astray, match='the rules allow "note allowed at any time"'):
        transcript.check()
