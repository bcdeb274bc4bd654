"""No update and no reload changes what somebody has chosen or typed, and nothing unsent is sealed out unawares."""

import dataclasses
from typing import Annotated

import pytest
from playwright.sync_api import expect

from pbem.engine.blanks import Blank
from pbem.engine.grammar import Grammar
from pbem.engine.orders import Order, Term, Text
from tests.games.umpire.phone import phones
from tests.support.hosting import play, started
from tests.support.toy import RACE, Done, Note, RaceRules
from tests.web.browsing import DESK, assert_accessible, browser, serve, tabs, take_seat  # noqa: F401
from tests.web.network import forget_gateway_errors, network_to
from tests.web.refreshing import CHANGE_EVERY_CONTROL, CONTROLS, updated_after
from tests.web.sources import CONTROL, names_of, sources_shown, with_its_parts  # noqa: F401
from tests.web.tabletop import ACTIVATED, modules, seeded_game

_ENTRIES = """(controls) => controls.map(({ dataset, form, name, type, value, checked }) =>
  [dataset.source, form?.getAttribute("id"), name, value, type === "checkbox" && checked].join("|"))"""


def test_every_control_of_the_table_keeps_its_entry(open_host, serve, tabs, sources_shown):
    """test_order_forms_browser.py does the same for each order form."""
    host, page = open_host(modules()), tabs(DESK)
    serve(host)
    game = seeded_game(host, *ACTIVATED)
    host.substitute(game, "british", "new@example.org")  # who is asked for a name
    take_seat(page, host, game, "british")
    page.wait_for_selector("[data-tab]")
    controls = page.locator(f"#game-page {CONTROLS}")
    page.locator("#game-page").evaluate(CHANGE_EVERY_CONTROL)
    entered = controls.evaluate_all(_ENTRIES)
    tried = {entry.partition("|")[0] for entry in entered}
    assert names_of(CONTROL, with_its_parts("pages/game.html") - {"parts/order_forms.html"}) <= tried
    updated_after(page, host, game, "italian", "done")
    assert controls.evaluate_all(_ENTRIES) == entered
    in_forms = page.locator(f"#game-page form {CONTROLS}")  # the others only choose what the map shows
    entered = in_forms.evaluate_all(_ENTRIES)
    page.reload()
    page.wait_for_selector("[data-tab]")
    assert in_forms.evaluate_all(_ENTRIES) == entered


class Answer(Order, frozen=True):
    """Answer some of Blue's notes."""

    syntax = "answer {first} also {others} because {why}"
    first: Annotated[str, Term("NOTE", "a note")]
    others: Annotated[tuple[str, ...], Term("NOTE...", "some notes")]
    why: Text


class Shifting(RaceRules):
    """Red's form lists Blue's latest three notes, newest first. With a note `away` the form is gone."""

    grammar = Grammar([Answer, Note, Done])

    def blanks(self, state, seat):
        notes = {note: note.upper() for note in reversed(state.notes["blue"][-3:])}
        forms = [Blank(Note, f"Before {len(notes)} {[*notes][:1]}")]
        return forms + [Blank(Answer, "Answer", choices={"first": notes, "others": notes})] * ("away" not in notes)


@pytest.fixture
def shifting(open_host, serve, tabs):
    """Red's open form, and a function by which Blue changes it."""
    host, page = open_host({RACE.id: dataclasses.replace(RACE, build=Shifting)}), tabs(DESK)
    serve(host)
    game = started(host)
    play(host, game, "blue", "note a\nnote b")
    take_seat(page, host, game, "red")
    page.locator("summary", has_text="Answer").click()
    return page.get_by_role("form", name="Answer"), lambda note: updated_after(page, host, game, "blue", f"note {note}")


def test_a_list_that_was_only_looked_at_keeps_its_choice(shifting):
    form, blue_notes = shifting
    blue_notes("c")
    expect(form.get_by_label("First")).to_have_value("b")
    expect(form).to_be_visible()


def test_entries_stay_when_lists_shift_and_what_is_no_longer_possible_is_not_replaced(shifting):
    form, blue_notes = shifting
    page, why = form.page, form.get_by_label("Why")
    form.get_by_label("First").select_option("a")
    form.get_by_label("A", exact=True).check()
    form.get_by_label("B", exact=True).check()
    why.fill("it is so")
    why.press("ArrowLeft")
    blue_notes("c")
    page.keyboard.type("o")
    expect(why).to_have_value("it is soo")
    expect(form.get_by_label("First")).to_have_value("a")
    assert form.locator("[type=checkbox]:checked").evaluate_all("(all) => all.map((each) => each.value)") == ["b", "a"]

    blue_notes("d")
    expect(form.get_by_role("alert")).to_contain_text("No longer possible — First: A; A")
    expect(form.get_by_label("First")).to_have_value("")
    form.get_by_label("First").select_option("d")
    assert not form.evaluate("(form) => form.checkValidity()")
    assert_accessible(page)
    form.get_by_role("button", name="Leave it out").click()
    assert form.evaluate("(form) => form.checkValidity()")

    blue_notes("away")
    expect(page.locator(".gone")).to_contain_text(
        "“Answer” can no longer be sent. You had entered — First: D; B; Why: it"
    )
    page.get_by_role("button", name="Discard").click()
    expect(page.locator(".gone")).to_have_count(0)


def test_each_card_opens_the_dispute_of_its_own_report(open_host, serve, tabs):
    host, game, red, _ = phones(open_host, serve, tabs, "tabletop", ("red", "blue"))
    page = red.page
    updated_after(page, host, game, "blue", "report that the bridge fell\nreport that the fort held")
    page.locator(".deck li", has_text="the fort held").get_by_role("link", name="Dispute…").tap()
    page.keyboard.type("It fell")
    updated_after(page, host, game, "blue", "withdraw 1\nreport that it rained")
    page.keyboard.type(" at dawn\n")
    expect(page.locator("#feedback")).to_contain_text("Accepted: dispute 2 It fell at dawn")


def test_sealing_asks_first_if_the_draft_is_empty_or_something_is_unsent(open_host, serve, tabs):
    host, game, red, _ = phones(open_host, serve, tabs, "tabletop", ("red", "blue"))
    page, dialog = red.page, red.page.get_by_role("dialog")
    updated_after(page, host, game, "blue", "simultaneous our moves")
    seal = page.locator(".deck").get_by_role("button", name="Seal", exact=True).first
    expect(dialog).to_be_hidden()
    seal.click()
    expect(dialog).to_contain_text("Your draft is empty")
    dialog.get_by_role("button", name="Not yet").click()
    expect(dialog).to_be_hidden()
    red.fill("Write your choice", Choice="Hold")
    red.filled("Write your choice", Choice="And flank")
    page.locator("#text").fill("choose dig in")
    seal.click()
    expect(dialog).to_contain_text("the order box and “Write your choice” has not been sent")
    assert_accessible(page)
    assert "Sealed" not in host.whole_report(game, None)[-1].text
    red.sent(dialog.get_by_role("button", name="Seal anyway"))
    assert "Sealed" in host.whole_report(game, None)[-1].text


@pytest.fixture
def notepad(host, tabs):
    """Opens Red's notes on one more device."""
    game, pages = started(host), []

    def notepad():
        pages.append(page := tabs(DESK))
        take_seat(page, host, game, "red")
        page.get_by_role("link", name="Notes").click()
        page.box, page.status = page.get_by_label("Private notes"), page.locator("#notes-status")
        return page

    with network_to(host) as network:
        notepad.network, notepad.stored = network, lambda: host.seating.notes(game, "red")
        network.endpoint = "notes.keep"
        yield notepad
        for page in pages:
            forget_gateway_errors(page)


def test_notes_from_two_devices_are_both_kept(notepad):
    desk, phone = notepad(), notepad()
    phone.box.focus()
    phone.wait_for_load_state("networkidle")
    desk.box.fill("Feint north.")
    expect(desk.status).to_have_text("Saved.")
    phone.box.fill("Mine the ford.")
    expect(phone.status).to_contain_text("another device")
    assert notepad.stored() == "Feint north.\nMine the ford."
    expect(phone.box).to_have_value(notepad.stored())
    phone.box.fill("Mine the ford.")
    expect(phone.status).to_have_text("Saved.")
    desk.get_by_role("link", name="Notes").click()
    expect(desk.box).to_have_value("Mine the ford.")


@pytest.mark.parametrize("fate", [None, "dropped", "lost"])
def test_notes_outlast_a_quick_reload(notepad, fate):
    page = notepad()
    notepad.network.next_post = fate
    page.box.fill("Feint no")
    if fate:
        expect(page.status).to_contain_text("Not saved yet")
    page.box.fill("Feint north.")
    page.reload()
    expect(page.box).to_have_value("Feint north.")
    page.get_by_role("link", name="Notes").click()
    page.get_by_role("button", name="Save the notes").click()
    expect(page.status).to_have_text("Saved.")
    assert notepad.stored() == "Feint north."
