"""Making, naming and removing decks, under both revisions."""

import pytest

from pbem.engine.errors import Malformed
from pbem.engine.form_input import order_from
from pbem.engine.forms import write
from pbem.engine.play.message import HostHooks, play_message
from pbem.games.tabletop import MODULE, orders
from tests.games.umpire.club import Club
from tests.mail.reading.kit import reading

both_revisions = pytest.mark.parametrize("revision", [1, 2])


def cards(club):
    return {name: deck.cards for name, deck in club.state.decks.items()}


@both_revisions
def test_what_was_made_is_told_and_logged_plainly(revision):
    club = Club(MODULE, revision=revision)
    told = club.play("red", 'deck cup: Fire x2, 3×Move, 3xRest, 1 to 3, "Fire x2", "2-4"')
    listed = '2x Fire, 3x Move, 3x Rest, 1-3, "Fire x2", 1x "2-4"'
    assert (told, club.entries[-1].text) == (f"Put into cup by Red, 13 cards: {listed}", f"deck cup {listed}")
    assert cards(club)["cup"] == [*["Fire"] * 2, *["Move"] * 3, *["Rest"] * 3, "1", "2", "3", "Fire x2", "2-4"]
    club.refuse("red", "insert cup 1-10000", "holds 1000 cards")


def test_a_name_with_commas_is_refused_under_revision_1_and_whole_after_an_upgrade():
    club, line = Club(MODULE, revision=1), 'insert cup "Ready, Aim, Fire", Sniper'
    club.play("red", "deck cup Ace")
    club.refuse("red", line, "holds no comma")
    club.upgrade()
    club.play("red", line)
    assert cards(club) == {"cup": ["Ace", "Ready, Aim, Fire", "Sniper"]}
    assert 'Red: "Ready, Aim, Fire".' in club.play("red", "draw from cup", dice=[2])
    assert club.play("red", "play cup ready aim fire").endswith(": Ready, Aim, Fire")


def test_a_log_of_revision_1_is_read_as_it_was():
    club = Club(MODULE, revision=1)
    club.match.play("red", orders.MakeDeck("cup", '"Ready, Aim", Fire x2, 1-10000'), "cli", None)
    assert cards(club) == {"cup": ["Ready", "Aim", "Fire x2", "1-10000"]}
    with pytest.raises(Malformed):
        club.rules.grammar.parse('shuffle "Event Cards"')


@pytest.mark.parametrize(("revision", "name"), [(1, "evenements-1940"), (2, "Événements 1940")])
def test_a_deck_is_found_in_any_spelling(revision, name):
    club = Club(MODULE, revision=revision)
    club.play("red", "deck “Événements 1940” +1, O'Connor\ninsert evenements 1940 -1")
    assert cards(club) == {name: ["+1", "O'Connor", "-1"]}
    club.refuse("blue", "deck EVENEMENTS1940 Fire, Ice", "already")
    club.play("red", "draw 2 from Evenements 1940", dice=[1, 1])
    club.refuse("red", "play evenements-1940 -1", "You hold no")
    club.play("red", "discard événements 1940 o’connor\ndraw from evenements 1940 open\nshuffle Evenements 1940")
    club.play("red", club.block("red", "Your hand").cards[0].actions[0].line)
    assert club.state.decks[name].face_up == ["+1"]


@both_revisions
@pytest.mark.parametrize(
    "cards",
    ["Cards 3x Fire", "Cards Fire, Ice", "War: Fire, Ice", "War 1-20", "War 2x Fire, Ice", "War Fire, Ice", "War"],
)
def test_a_new_decks_name_of_several_words_needs_quotes(revision, cards):
    Club(MODULE, revision=revision).refuse("red", f"deck Early {cards}", "in double quotes")


@both_revisions
def test_a_first_card_of_several_words_stands_where_the_name_has_plainly_ended(revision):
    club = Club(MODULE, revision=revision)
    club.play("red", 'deck a Late War\ndeck "B" Late War\ndeck C: Late War\ndeck D 1x Late War\ndeck E "Late War"')
    assert list(cards(club).values()) == [["Late War"]] * 5
    club.play("red", "deck Events Fire x2, Late War")
    club.refuse("red", "deck early war Fire, Ice", "in double quotes")
    club.refuse("red", "try deck Mid War Fire x2", 'deck "Mid War" CARDS')


def test_cards_are_not_put_into_a_deck_whose_name_only_begins_the_one_meant():
    club = Club(MODULE)
    club.play("red", 'deck "Event" Ace\ndeck "Event Cards" King')
    club.refuse("red", "insert Event Cards Fire", 'There are decks "Event" and "Event Cards"')
    club.play("red", 'insert "event cards" Fire\ninsert event "Cards Fire"')
    assert cards(club) == {"Event": ["Ace", "Cards Fire"], "Event Cards": ["King", "Fire"]}


def test_its_maker_can_remove_a_deck_that_has_all_its_cards():
    club = Club(MODULE, seats=["red-2"])
    club.play("red", 'deck "Event Cards" 1-3\ndeck cup Ace\ndraw from cup')
    club.refuse("blue", "remove Event Cards", "only that side")
    club.refuse("red", "remove cup", "have been drawn")
    buttons = [
        [each.label for each in card.actions] for seat in ("red", "blue") for card in club.block(seat, "Decks").cards
    ]
    assert ["Remove" in labels for labels in buttons] == [True, False, False, False]
    assert club.play("red-2", "remove event cards") == "Removed by Red: Event Cards, with its 3 cards."
    club.play("blue", 'deck "event cards" Fire')
    assert list(cards(club)) == ["cup", "event cards"]


def test_a_deck_of_revision_1_can_be_removed_after_an_upgrade():
    club = Club(MODULE, revision=1)
    club.play("red", "deck cup 1-3")
    club.refuse("red", "remove cup", "offer upgrade")
    assert "Remove" not in club.page("red")
    club.upgrade()
    club.play("red", "remove cup")
    assert not cards(club)


def test_one_side_cannot_use_up_the_others_decks():
    club = Club(MODULE, revision=1)
    club.play("red", "\n".join(f"deck d{number} Ace" for number in range(20)))
    club.refuse("blue", "deck mine Ace", "A game holds 20 decks")
    club.upgrade()
    club.play("red", "\n".join(f"deck d{number} Ace" for number in range(20, 100)))
    club.refuse("red", "deck more Ace", "A side can make 100 decks")
    club.play("blue", "\n".join(f"deck b{number} 1-1000" for number in range(5)))
    club.refuse("blue", "insert d1 Ace", "A side can put 5000 cards")
    club.play("red", "insert d1 Ace")
    club.play("blue", "remove b0\ninsert d1 Ace")


def test_a_pasted_list_that_is_too_long_for_a_line_is_sent_in_several():
    club, names = Club(MODULE), [f"Card no. {number}, of the long list".ljust(80, "x") for number in range(1000)]
    pasted = "\r\n".join(f"{name}\t1" for name in names)
    order = order_from(club.match.grammar, orders.MakeDeck, {"name": ["x " * 20], "cards": [pasted]})
    club.play("red", "\n".join(map(write, order.in_parts())))
    assert list(cards(club).values()) == [names]


@pytest.mark.parametrize(
    ("revision", "last", "cause"), [(1, "Ready, Aim", "holds no comma"), (2, "Ace", "A deck holds 1000 cards")]
)
def test_a_long_list_is_played_whole_or_not_at_all(revision, last, cause):
    club, names = Club(MODULE, revision=revision), [f"Card no. {number} of the list" for number in range(200)]
    club.play("red", f"deck events 1-{400 * revision}")
    pasted = "\n".join(f"{name}\t1" for name in [*names, last])
    parts = order_from(club.match.grammar, orders.Insert, {"deck": ["events"], "cards": [pasted]}).in_parts()
    assert len(parts) > 1
    club.refuse("red", "\n".join(map(write, parts)), cause)


def test_a_long_list_is_admitted_to_the_log_as_one():
    club, asked = Club(MODULE), []
    text = "deck a Ace\ninsert a King\ninsert a Queen\ndeck b Ace"
    hooks = HostHooks(admit=lambda order, played: asked.append(write(order)))
    play_message(club.match, "red", text, via="web", dice=None, hooks=hooks)
    assert asked == ["deck a Ace", "deck b Ace"]
    assert cards(club) == {"a": ["Ace", "King", "Queen"], "b": ["Ace"]}


@pytest.mark.parametrize("rows", ["Fire\nIce", "Fire\t3\nMove\t2", "3x Fire,\n2x Move", "Fire\nPass\nIce"])
@pytest.mark.parametrize("gap", [" ", "\n"])
def test_the_first_row_of_a_list_is_not_played_without_the_others(rows, gap):
    Club(MODULE).refuse("red", f"deck events{gap}{rows}", "Write a list on one line")


def test_orders_above_a_list_of_rows_stand():
    club = Club(MODULE)
    outcome = club.send("red", "deck cup Ace\ndeck events Fire\nIce")
    assert (outcome.accepted, outcome.refused.line, outcome.unplayed) == (["deck cup Ace"], "deck events Fire", ["Ice"])


@pytest.mark.parametrize("rows", ["Fire\t3\nMove\t2", "3\tFire\n2\tMove"])
@pytest.mark.parametrize("gap", [" ", "\n"])
def test_rows_in_a_mail_whose_numbers_may_be_counts_are_refused(rows, gap):
    found = reading(f"deck events{gap}{rows}", module="tabletop")
    assert '"3x Fire"' in found.slip.reason and not (found.orders or found.unplayed)


@pytest.mark.parametrize("rows", [["Fire", "Pass", "Late War"], ["3x Fire", "2x Move"]])
@pytest.mark.parametrize("gap", [" ", "\n", ":\n\n"])
@pytest.mark.parametrize("between", ["\n", "\n\n"])
def test_rows_in_a_mail_are_held_as_one_list(rows, gap, between):
    found = reading(f"Hello,\n\ndeck events{gap}{between.join(rows)}\ndraw from events\n\nBob", module="tabletop")
    assert (found.orders, found.unplayed) == ((), (f"deck events {', '.join(rows)}", "draw from events"))


@pytest.mark.parametrize("order", ["deck events Fire, Ice", "deck cup 1-20"])
@pytest.mark.parametrize("end", ["Thanks\nBob", "Cheers,\n\nBob", "Bob"])
def test_a_list_on_one_line_of_a_mail_is_played(order, end):
    found = reading(f"Hello,\n\n{order}\n\n{end}", module="tabletop")
    assert (found.orders, found.slip) == ((order,), None)


def test_a_mail_keeps_a_names_capitals_and_may_wrap_a_list_at_its_commas():
    found = reading('deck "Event Cards" 3x Fire,\n2x Move\n\ndraw 2 from Event Cards', module="tabletop")
    assert found.unplayed == ('deck "Event Cards" 3x Fire, 2x Move', 'draw 2 from "Event Cards"')
