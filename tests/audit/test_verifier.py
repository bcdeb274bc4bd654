"""The one-file verifier in Chromium, from file:// and offline, held to the vectors and to `pbem verify`."""

import copy
import gzip
import json
import random
from base64 import b64encode
from pathlib import Path

import pytest
from playwright.sync_api import expect

import pbem.audit
from pbem.audit.dice import DiceChains
from pbem.audit.dice_check import anchors_text
from pbem.audit.events import MAX_EVENT_BYTES
from pbem.audit.export import export
from pbem.audit.keys import SigningKey, fingerprint, is_signed
from pbem.audit.reader import read_events
from pbem.audit.saved_mail import read_receipts
from pbem.audit.verdict_words import findings
from pbem.audit.verify import verify
from tests.audit import test_chain, test_dice_check, test_reader, test_receipts
from tests.audit.kit import KEY, VECTORS, Game, as_dicts, as_log, hash_of, opening, signed_again
from tests.mail import test_logged_orders
from tests.support import forking
from tests.support.hosting import ANN, started
from tests.support.people import signed_in
from tests.web.browsing import DESK, PHONE, assert_accessible, browser, tabs  # noqa: F401

VERIFIER = Path(pbem.audit.__file__).with_name("verifier.html")
EXPECTED = json.loads((VECTORS / "expected.json").read_text())
REAL_GAME = Path(__file__).parents[1] / "games/somaliland/logs/resignation.jsonl.gz"


@pytest.fixture
def opened(tabs):
    def opened(width=DESK):
        page = tabs(width, offline=True)
        page.goto(VERIFIER.as_uri())
        return page

    return opened


@pytest.fixture
def page(opened):
    return opened()


def in_browser(page, log, saved=b""):
    """None, or the check and the seq that fail."""
    failure = page.evaluate(
        """async (files) => {
          const [log, saved] = files.map((file) => fromRaw(atob(file)));
          return (await verify(log, findReceipts(saved).receipts, null)).failure;
        }""",
        [b64encode(log).decode(), b64encode(saved).decode()],
    )
    return failure and (failure["check"], failure["seq"])


def in_both(page, log, saved=b""):
    failure = verify(log, {}, receipts=read_receipts([saved]).receipts).failure
    answer = failure and (failure.check, failure.seq)
    assert in_browser(page, log, saved) == answer, failure
    return answer


def give(page, **files):
    page.set_input_files("#files", [{"name": name, "mimeType": "", "buffer": held} for name, held in files.items()])


def test_every_vector_gives_its_answer_on_the_page(page):
    answer = page.locator("#answer")
    for name, expected in EXPECTED.items():
        page.evaluate("chosen = [], check()")
        page.set_input_files("#files", sorted(VECTORS.glob(f"{name}.*")))
        expect(answer).to_contain_text("No fault was found" if expected["ok"] else "Failed: ")
        expect(answer).to_contain_text("This page does not replay them")
        if not expected["ok"]:
            expect(answer).to_contain_text(f"Event {expected['seq']} of game")
            expect(answer).to_contain_text(page.evaluate("(check) => FAILED[check].slice(1)", expected["check"]))


@pytest.mark.parametrize("width", [DESK, PHONE])
def test_a_player_checks_a_game_with_a_mail_and_the_key(opened, width):
    page, game = opened(width), opening()
    answer = page.locator("#answer")
    give(page, download=test_reader.quoted(game.log("blue")))
    expect(answer).to_contain_text("origin and end are unchecked")
    expect(answer).to_contain_text(fingerprint(KEY.public))
    give(page, mailbox=test_receipts.SAVED["mbox"], lunch=b"Subject: Lunch?\n\n")
    expect(answer).to_contain_text("nothing up to event 10 was rewritten")
    expect(answer).to_contain_text("No receipt was found in lunch")
    assert_accessible(page)
    for typed, said in [("abc", "not a whole key"), ("ab" * 32, "not the one you gave")]:
        page.fill("#key", typed)
        expect(answer).to_contain_text(said)
    page.fill("#key", fingerprint(KEY.public).upper())
    expect(answer).to_contain_text("the one that you gave")
    page.fill("#pasted", game.finish().events[-1].receipt)
    expect(answer).to_contain_text("the log stops at event 10")
    page.get_by_label("Remove download").click()
    expect(answer).to_contain_text("Waiting for a log")
    page.evaluate(
        """(log) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([log], "game.jsonl"));
          document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
        }""",
        game.log().decode(),
    )
    expect(answer).to_contain_text("agrees with 2 receipts")


def with_notaries(*keys):
    """A game and its fork, neither with a roll, each with that notary or none."""
    events = as_dicts(Game("forkgame", parent=Game().join()).join().log())
    for created, key in zip(events[::3], keys, strict=True):
        game = created["head"]["game"]
        anchors = DiceChains(game, b"notary").anchors(["red", "blue"])
        sig = key and key.sign(anchors_text(game, KEY.public, anchors))
        created["body"]["notary"] = key and {"key": key.public, "anchors": anchors, "sig": sig}
    signed_again(events)
    events[3]["body"]["parent"]["hash"] = hash_of(events[2])
    return signed_again(events)


def test_both_say_that_a_fork_has_fresh_dice_and_whether_it_kept_its_notary(page):
    one, two = SigningKey(b"1" * 32), SigningKey(b"2" * 32)
    for keys, had in {(one, one): "", (one, two): "another", (one, None): "a", (None, one): "no"}.items():
        log = with_notaries(*keys)
        cautions = findings(verify(log, {}))["Bear in mind"]
        assert cautions[0].startswith("Without the notary's list") == bool(keys[1])
        own, fork, *change = cautions[bool(keys[1]) :]
        assert own.startswith("A notary" if keys[1] else "With no notary")
        assert "fresh dice after event 2 of game racegame" in fork
        assert change == [f"The earlier game racegame had {had} notary."] * bool(had)
        give(page, log=log)
        expect(page.locator(".bear-in-mind li")).to_have_text(cautions)


SMALL_ORDER = (
    "00" * 32,
    "01" + "00" * 31,
    "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
    "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
    *(first + "ff" * 30 + "7f" for first in ("ec", "ed", "ee")),
)
WEAK_KEYS = [key[:62] + f"{int(key[62:], 16) | sign:02x}" for key in SMALL_ORDER for sign in (0, 128)]
FORGED = "01" + "00" * 63
"""Under such a key, it fits at least one text in eight."""


@pytest.mark.parametrize(("whose", "check"), [("host", "signatures"), ("notary", "dice")])
def test_both_refuse_a_key_under_which_anybody_can_sign(page, whose, check):
    for key in WEAK_KEYS:
        assert not any(is_signed(key, str(text), FORGED) for text in range(64))
        created = test_dice_check.notarised()[0]
        if whose == "host":
            created["body"] |= {"key": key, "notary": None}
            signed_again([created])
            log = as_log([created | {"sig": FORGED}])
        else:
            created["body"]["notary"] |= {"key": key, "sig": FORGED}
            log = signed_again([created])
        assert in_both(page, log) == (check, 0)
        message = verify(log, {}).failure.message
        assert "anybody can sign" in message
        give(page, log=log)
        expect(page.locator("#answer")).to_contain_text(message)


def test_both_name_the_earlier_games_receipt_first(page):
    fork = Game("forkgame", parent=opening()).join()
    saved = " ".join(each.receipt[:-128] + "0" * 128 for each in (fork.events[1], fork.before[5]))
    assert in_both(page, fork.log(), saved.encode()) == ("receipts", 5)


def test_a_receipt_is_read_however_it_was_saved(page):
    for name, saved in test_receipts.SAVED.items():
        found = page.evaluate("(saved) => findReceipts(fromRaw(atob(saved)))", b64encode(saved).decode())
        assert ([test_receipts.Receipt(**each) for each in found["receipts"]], found["broken"], name) == (
            [test_receipts.RECEIPT],
            [],
            name,
        )


def test_both_read_and_refuse_the_same_files(page):
    for name, log in test_reader.SAME.items():
        assert in_both(page, log) is None, name
    game = opening()
    assert in_both(page, export(game.events, "red", shown={8})) is None
    chance = random.Random(5)
    for _ in range(120):
        in_both(page, test_reader.scrambled(chance))


def test_both_have_the_same_limits_and_the_same_json(page):
    def with_extra(value):
        events = as_dicts(Game().log())
        events[0]["body"]["extra"] = value
        return signed_again(events)

    odd = {"1012": 1, "0102": -(2**53) + 1, "__proto__": "\x7f\x00\u2028😀/", "": [None, True]}
    assert in_both(page, with_extra(odd)) is None
    assert in_both(page, with_extra(0).replace(b'"extra": 0', b'"\\u0065xtra":\t-0')) is None
    for depth in (30, 31):
        assert in_both(page, with_extra(json.loads("[" * depth + "]" * depth))) == (
            ("chain", 0) if depth > 30 else None
        )
    for wrong in (b"0.0", b"0e0", b"00", b"9007199254740992", b'"\\ud800"', b'{"\xc3\xa9":0}', b'0,"extra":0', b"[0,]"):
        assert in_both(page, with_extra(0).replace(b'"extra": 0', b'"extra":' + wrong)) == ("chain", 0)
    line = Game().log().rstrip()
    assert in_both(page, line.ljust(MAX_EVENT_BYTES)) is None
    assert in_both(page, line.ljust(MAX_EVENT_BYTES + 1)) == ("chain", 0)
    too_large = "async () => (await verify(new Uint8Array(64 * 2 ** 20 + 1), [], null)).failure.message"
    assert "larger than 64 MB" in page.evaluate(too_large)


def test_both_refuse_what_a_dishonest_host_signs(page):
    events = test_chain.resigned()
    for seq, path, value, _ in test_chain.OUT_OF_FORM:
        changed = copy.deepcopy(events)
        test_chain.change(changed[seq], path, value)
        assert in_both(page, signed_again(changed)) == ("chain", seq), path
    for cheat, answer in [({}, None), ({"host_key": "0" * 64}, ("dice", 0)), ({"link": 2}, ("dice", 4))]:
        assert in_both(page, signed_again(test_dice_check.notarised(**cheat))) == answer

    forked, chance, answers = test_reader.forked_game().log(), random.Random(7), set()
    for _ in range(150):
        events = as_dicts(forked)[:18]
        if chance.random() < 0.3:
            events.insert(chance.randrange(18), copy.deepcopy(chance.choice(events)))
        else:
            tamper(chance.choice(events)[chance.choice(["head", "body"])], chance, as_dicts(forked))
        answer = in_both(page, signed_again(events))
        answers.add(answer and answer[0])
    assert answers >= {None, "chain", "dice"}


def tamper(value, chance, events):
    """Changes, drops, repeats or swaps something, at any depth."""
    keys = list(value) if isinstance(value, dict) else range(len(value))
    key, other = chance.choice(keys), chance.choice(keys)
    held, how = value[key], chance.randrange(5)
    if isinstance(held, dict | list) and held and chance.random() < 0.85:
        tamper(held, chance, events)
    elif how == 0 and key not in ("game", "seq"):
        del value[key]
    elif how == 1:
        value[key], value[other] = value[other], held
    elif how == 2 and isinstance(value, list):
        value.append(held)
    elif how == 2:
        donor = chance.choice(events)
        value[key] = copy.deepcopy((donor | donor["head"] | donor["body"]).get(key))
    elif isinstance(held, str) and held:
        at = chance.randrange(len(held))
        value[key] = held[:at] + chance.choice("019abf") + held[at + 1 :]
    else:
        value[key] = held + chance.choice([-1, 1]) if isinstance(held, int) else 0


def changed_log(log, chance):
    lines, how = log.splitlines(keepends=True), chance.randrange(8)
    one, other = (chance.choice([0, -1, *(chance.randrange(len(lines)) for _ in range(4))]) for _ in range(2))
    if how == 0:
        del lines[one]
    elif how == 1:
        lines.insert(other, lines[one])
    elif how == 2:
        lines[one], lines[other] = lines[other], lines[one]
    elif how == 3:
        at = chance.randrange(len(lines[one]))
        lines[one] = lines[one][:at] + chance.choice([b"", b" ", b"\n", b"7", b"\xe9"]) + lines[one][at + 1 :]
    else:
        event = json.loads(lines[one])
        tamper(event, chance, as_dicts(lines[other]))
        lines[one] = as_log([event])
    return b"".join(lines)


def test_any_change_to_a_real_games_log_is_rejected_by_both_or_means_the_same(page):
    log, chance, rejected = gzip.decompress(REAL_GAME.read_bytes()), random.Random(6), 0
    events = list(read_events(log))
    receipt = events[-1].receipt.encode()
    assert in_both(page, log, receipt) is None
    for _ in range(80):
        changed = changed_log(log, chance)
        if in_both(page, changed, receipt):
            rejected += 1
        else:
            assert list(read_events(changed)) == events
    assert 60 < rejected < 80


def test_lists_of_orders_are_checked_as_the_command_checks_them(page, open_host):
    host = open_host(forking.MODULES)
    post, answer = test_logged_orders.Post(host), page.locator("#answer")
    game = test_logged_orders.meddled(host, post)
    mails = {f"{at}.eml": mail for at, mail in enumerate(post.saved(ANN))}
    give(page, **{"game.jsonl": host.export(game, None)}, **mails)
    expect(answer).to_contain_text("Your mails list 8 orders")
    expect(answer).to_contain_text("But the host gave 3 orders")
    page.get_by_label("Remove 2.eml").click()
    expect(answer).to_contain_text("do not list 3 orders")
    expect(answer).to_contain_text("step 2 (on the site)")
    give(page, changed=mails["2.eml"].replace(b"step 2 (", b"step ("))
    expect(answer).to_contain_text("It is missing from the mail that should list it")

    page.evaluate("chosen = [], check()")
    test_logged_orders.odd_notes(host, game := started(host), seed=1)
    give(page, **{"game.jsonl": host.export(game, None)}, mail=post.saved(ANN)[-1])
    expect(answer).to_contain_text("Your mails list 13 orders")


def test_both_say_that_a_resignation_by_the_server_is_the_hosts_word(page, host):
    game = started(host)
    host.seating.delete(signed_in(host, ANN))
    give(page, **{"game.jsonl": (log := host.export(game, None))})
    (caution,) = (
        line for line in findings(verify(log, {}))["Bear in mind"] if "resign confirm (by the server)" in line
    )
    expect(page.locator("#answer")).to_contain_text(caution)
