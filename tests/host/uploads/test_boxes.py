"""Keeping files and boxes: once, within a quota, in backups, and no longer than somebody needs them."""

import random
from hashlib import sha256

import pytest
from msgspec.structs import replace

from pbem.errors import BadRequest, NoSuchBox
from pbem.host import HOST, MB, Account
from pbem.store.files import PART_BYTES
from tests.support.hosting import ANN, play, settings_from, sql
from tests.support.pictured_box import MODULES, PICTURED, keep, new_game
from tests.support.restoring import sites  # noqa: F401

LARGE = random.Random(1).randbytes(5 * PART_BYTES + 7)


@pytest.fixture
def host(open_host):
    return open_host(MODULES, quota_mb=2)


def parts(home):
    return sql(home, "SELECT count(*) FROM file_parts")[0][0]


def pruned(host, clock, home):
    clock.advance(days=2)
    host.prune()
    return parts(home)


def test_a_file_is_kept_once_and_goes_with_its_last_link(host, home, clock):
    assert host.files.put("a", "scan", LARGE) == host.files.put("b", "other", LARGE) == sha256(LARGE).hexdigest()
    host.files.put("a", "empty", b"")
    host.files.stage(b"never linked")
    assert (host.files.get("b", "other"), host.files.get("a", "empty"), host.files.get("b", "scan")) == (
        LARGE,
        b"",
        None,
    )
    host.files.drop("a")
    assert pruned(host, clock, home) == 6
    host.files.drop("b")
    assert pruned(host, clock, home) == 0


def test_a_quota_covers_files_and_boxes_and_the_host_has_none(host):
    host.files.put("a", "one", LARGE, owner="ann")
    host.files.put("a", "filler", bytes(2 * MB - len(LARGE) - 100), owner="ann")
    with pytest.raises(BadRequest, match=r"needs 1\.3 MB, and you have 0\.0 MB left of your 2 MB"):
        host.files.put("a", "two", LARGE[::-1], owner="ann")
    with pytest.raises(BadRequest, match="left of your 2 MB"):
        keep(host, "ann")
    assert (host.boxes.owned("ann"), host.files.room("ann"), host.files.room(HOST)) == ([], 100, None)


def test_a_box_is_kept_once_for_its_owners_and_then_for_its_running_games(host, home, clock):
    box = keep(host, "ann")
    alone = pruned(host, clock, home)
    assert keep(host, "bob") == box and pruned(host, clock, home) == alone
    with pytest.raises(NoSuchBox):
        host.boxes.choose("eve", box)
    game = new_game(host, "SKIRMISH", owner="ann")
    assert host.boxes.remove("ann", box) and host.files.used("ann") == 0
    assert not host.boxes.remove("bob", box) and host.files.used("bob") > 0
    with pytest.raises(NoSuchBox):
        host.boxes.choose("bob", box)
    assert pruned(host, clock, home) == alone and host.boxes.of_game(game) == box
    play(host, game, "red", "resign confirm")
    assert (pruned(host, clock, home), host.boxes.of_game(game), host.boxes.owned("bob")) == (0, None, [])
    assert host.check().ok


@pytest.mark.long
def test_a_box_made_from_another_shares_its_files_and_its_room(host, home):
    box = keep(host, "ann")
    again = keep(host, "ann", replace(PICTURED, setups=PICTURED.setups[:1]))
    sizes = "SELECT name, size FROM file_links WHERE holder = ?"
    before, after = (dict(sql(home, sizes, f"box {each}")) for each in (box, again))
    assert after.keys() == before.keys()
    assert host.files.used("ann") == max(each.size for each in host.boxes.owned("ann")) + after["contents"]
    with pytest.raises(BadRequest, match="could be any of"):
        host.boxes.find("ann", "Skirmish")


@pytest.mark.long
def test_a_deleted_accounts_uploads_go(host, home, clock):
    host.accounts.invite(ANN)
    ((id,),) = sql(home, "SELECT id FROM accounts WHERE address = ?", ANN)
    keep(host, id)
    host.files.put("draft of hers", "scan", LARGE, owner=id)
    host.seating.delete(Account(id, ANN, ""))
    assert pruned(host, clock, home) == 0
    assert [sql(home, f"SELECT * FROM {table}") for table in ("boxes", "box_owners", "box_imports")] == [[]] * 3


@pytest.mark.long
def test_check_names_a_damaged_box_and_adding_it_again_mends_it(host, home):
    box = keep(host)
    sql(home, "UPDATE file_parts SET data = ? WHERE file = ?", b"rot", PICTURED.art.backs["blue"])
    found = host.check()
    assert not found.ok and f'box "Skirmish" ({box[:12]}) has 1 damaged file' in found.damaged_files[0]
    keep(host)
    assert host.check().ok


def expect_whole(restored, host, box, game):
    assert restored.check().ok and restored.files.get("a", "scan") == LARGE
    assert restored.boxes.of_game(restored.latest(game)) == box
    assert restored.pictures.webp(box, "tiles/0/0/1/1") == host.pictures.webp(box, "tiles/0/0/1/1") is not None


def test_a_backup_holds_it_all_and_a_stopped_games_successor_has_its_box(host, sites):
    game = new_game(host, box := keep(host), "Ambush", join=False)
    host.files.put("a", "scan", LARGE)
    sites.load(sites.back_up(host), blank := sites.blank())
    restored = sites.open(blank, MODULES)
    restored.restored_games.carry_on()
    expect_whole(restored, host, box, game)
    successor = restored.latest(game)
    assert successor != game
    for seat in ("red", "blue"):
        play(restored, successor, seat, "join some words")
    assert restored.progress(successor)[0] == 4  # with each side's secret part


@pytest.mark.only_on("postgresql")
def test_a_backup_goes_from_postgresql_to_sqlite_and_back(host, sites, tmp_path):
    game = new_game(host, box := keep(host))
    host.files.put("a", "scan", LARGE)
    there = host
    for blank in (settings_from({"PBEM_HOME": str(tmp_path / "sqlite")}), sites.blank()):
        sites.load(sites.back_up(there), blank, current=True)
        expect_whole(there := sites.open(blank, MODULES), host, box, game)
