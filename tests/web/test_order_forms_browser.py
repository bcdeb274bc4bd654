"""Every order form of every module on a phone: refreshed, filled in carelessly, and sent more than once."""

import random
from unittest import mock

import pytest
from playwright.sync_api import expect

from pbem.conformance.forms import filled
from pbem.engine import registry
from pbem.engine.errors import BadField
from pbem.engine.form_input import order_from
from pbem.engine.forms import write
from tests.games.umpire.phone import Phone
from tests.support.hosting import ANN, BOB, play, stored
from tests.web.browsing import PHONE, assert_accessible, browser, serve, tabs  # noqa: F401
from tests.web.form_positions import forms_to_try, found_forms, orders_with_a_form, places_in_the_source
from tests.web.network import forget_gateway_errors, network_to
from tests.web.refreshing import CHANGE_EVERY_CONTROL, poll_now, updated_after

FILL_IN = """(form, entries) => {
  for (let fold = form.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  for (const control of form.querySelectorAll(":is(input, select, textarea):not([type=hidden])")) {
    const texts = entries[control.name.replace("field.", "")] ?? [];
    if (control.type === "checkbox") control.checked = texts.join(" ").split(" ").includes(control.value);
    else control.value = texts[0] ?? "";
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
  return form.checkValidity();
}"""
HELD = """form => {
  const data = new FormData(form), names = [...data.keys()].filter((name) => name.startsWith("field."));
  return Object.fromEntries(names.map((name) => [name.replace("field.", ""), data.getAll(name)]));
}"""


@pytest.fixture
def host(open_host, serve):
    host = open_host(registry.installed())
    serve(host)
    return host


def two_players(host, module):
    """With the same dice every time."""
    chance, seats = random.Random(1), dict(zip(registry.installed()[module].seats, (ANN, BOB), strict=True))
    with mock.patch("secrets.choice", chance.choice), mock.patch("secrets.token_bytes", chance.randbytes):
        game = host.create(module, seats)
    for seat in seats:
        play(host, game, seat, f"join {seat} phrase")
    return game


def send(page, form):
    with page.expect_response(lambda response: response.request.method == "POST"):
        form.evaluate("form => form.requestSubmit()")
    expect(page.locator("#game-page")).not_to_have_attribute("aria-busy", "true")


@pytest.mark.long
@pytest.mark.parametrize("module", registry.installed())
def test_every_order_has_a_form_to_try_or_is_listed_as_having_none(module):
    forms = found_forms()[module]
    assert {kind.order for kind in forms} == orders_with_a_form(registry.installed()[module]), "See WITHOUT_A_FORM."
    assert not [kind for kind, found in forms.items() if not found], "The rules accepted no entries for these."


@pytest.mark.long
def test_every_form_in_the_source_has_a_position():
    assert {kind.place for forms in found_forms().values() for kind in forms} == places_in_the_source()


class Trial:
    """One form on a phone, in a game of its own."""

    def __init__(self, host, network, page, found):
        self.host, self.network, self.page, self.found = host, network, page, found
        self.game = found.on(host)
        token = host.all_links(self.game)[found.seat].token
        page.context.clear_cookies()
        page.context.add_cookies(
            [{"name": f"pbem-seat.{self.game}.{found.seat}", "value": token, "url": host.base_url}]
        )
        page.goto(f"{host.base_url}/games/{self.game}?seat={found.seat}")
        page.wait_for_selector("[data-tab]")
        self.form = page.locator(f"#{found.sheet.id}-form")
        samples = {offer.line for offer in host.seat_view(self.game, found.seat).offers if offer.form}
        assert not samples & set(page.locator("button").evaluate_all("all => all.map((each) => each.value)"))

    def refresh(self, reload):
        """Every control is changed, and keeps its entry through an update, and through a reload if there is one."""
        page, seat = self.page, next(seat for seat in self.found.setup["seats"] if seat != self.found.seat)
        self.form.evaluate(FILL_IN, {})
        self.form.evaluate(CHANGE_EVERY_CONTROL)
        entered = self.form.evaluate(HELD)
        updated_after(page, self.host, self.game, seat, "say hello")
        assert self.form.evaluate(HELD) == entered
        if reload:
            page.reload()
            page.wait_for_selector("[data-tab]")
            assert self.form.evaluate(HELD) == entered

    def send_carelessly(self, chance):
        """The host gets the order that the fields describe, or a field is refused. A refusal keeps the entries."""
        page, form, blank, submit = self.page, self.form, self.found.blank, self.host.submit
        attempts = [*(filled(blank, chance) for _ in range(10)), self.found.entries]
        assert any(form.evaluate(FILL_IN, entries) for entries in attempts), "The browser takes none of these entries."
        shown = form.evaluate(HELD)

        def refuse(game, seat, text, **how):
            return submit(game, seat, "no such order", **how)

        with mock.patch.object(self.host, "submit", side_effect=refuse) as submitted:
            send(page, form)
        try:
            meant = [write(order_from(self.host.grammar(self.game), blank.order, shown, blank.required))]
        except BadField as fault:
            meant, label = [], blank.labels.get(fault.field, fault.field.replace("_", " ").capitalize())
            expect(page.locator("#feedback .bad")).to_have_text(f"{label}: {fault}")
            expect(form.locator(".fault")).to_have_text(str(fault))
        assert [call.args[2] for call in submitted.call_args_list] == meant
        assert form.evaluate(HELD) == shown

    def send_again_and_again(self):
        """A double tap, a lost answer, a poll and one more press log the order that the fields describe, once."""
        page, form, network, found = self.page, self.form, self.network, self.found
        assert form.evaluate(FILL_IN, found.entries), "The browser does not take these entries."
        shown, banner = form.evaluate(HELD), page.locator("#trouble")
        network.posts.clear()
        network.released.clear()
        network.next_post = "held and lost"
        box = self.last_button().bounding_box()
        tap = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.touchscreen.tap(*tap)
        network.wait_for(lambda: network.posts)
        if not found.sheet.warning:  # or its question has closed, and the button with it
            page.touchscreen.tap(*tap)
        network.released.set()
        expect(banner).to_contain_text("safe to send it again")
        poll_now(page)
        expect(banner).to_contain_text("did arrive")
        expect(page.locator("#feedback :is(.accepted, .answers)").first).to_be_attached()
        if form.count() and form.evaluate("form => form.checkValidity()"):
            assert form.evaluate(HELD) == shown
            send(page, form)
            expect(banner).to_contain_text("not played again")
        assert logged_orders(self.host, self.game, after=len(found.log)) == found.logged
        forget_gateway_errors(page)

    def last_button(self):
        """The one that sends the form, in sight."""
        if not self.form.is_visible():  # a game with a board may open on that
            self.page.locator("nav").get_by_text("Play", exact=True).click()
        if self.found.sheet.warning:
            self.form.locator("> button").click()
        button = self.form.locator("button:not([type=button])")
        button.click(trial=True)
        return button


def logged_orders(host, game, after):
    events = stored(host.settings.home, game)[after + 1 :]
    return [event.body["text"] for event in events if event.head.type == "order"]


@pytest.mark.parametrize("module", registry.installed())
def test_every_form_keeps_its_entries_and_sends_the_order_that_it_shows_once(open_host, tabs, subtests, module):
    host, page, chance = open_host(registry.installed()), tabs(PHONE), random.Random(module)
    with network_to(host, stored=lambda: None) as network:
        network.endpoint, reloaded = "game.submit", set()
        network.app.config["SEND_FILE_MAX_AGE_DEFAULT"] = 3600  # or each form's page asks for every script again
        for kind, found in forms_to_try(module).items():
            with subtests.test(kind.order.syntax):
                assert found, "The rules accepted no entries for it."
                trial = Trial(host, network, page, found)
                if found.sheet.shown:
                    trial.refresh(reload=not kind.controls <= reloaded)  # once for each kind of control, as it is slow
                    reloaded |= kind.controls
                trial.send_carelessly(chance)
                trial.send_again_and_again()


def test_a_refused_field_is_marked_and_can_be_put_right(host, tabs):
    red = Phone(tabs(PHONE), host, two_players(host, "tabletop"), "red")
    red.filled("Fill a new deck or cup", Name="+++", Cards="3x Fire").click()
    name = red.page.get_by_role("form", name="Fill a new deck or cup").get_by_label("Name")
    expect(name).to_have_attribute("aria-invalid", "true")
    expect(name).to_have_value("+++")
    assert_accessible(red.page)
    red.page.get_by_role("link", name="Back to the form").first.click()
    expect(name).to_be_in_viewport()
    red.fill("Fill a new deck or cup", Name="Event Cards")
    expect(red.page.locator("main")).to_contain_text("Put into Event Cards by Red, 3 cards: 3x Fire")
    expect(red.page.locator(".fault")).to_have_count(0)


def test_north_africas_raid_form_opens_on_the_draft(host, tabs):
    game = two_players(host, "desert-1942")
    play(host, game, "allies", "accept")
    play(host, game, "dak", 'accept\nraid fuel with c2 c3 cards c3="Old Hand"')
    page = Phone(tabs(PHONE), host, game, "dak").page
    page.get_by_role("link", name="Raid…").first.tap()
    form = page.get_by_role("form", name="Raid", exact=True)
    form.get_by_role("checkbox", name="c4").check()
    send(page, form)
    expect(page.locator("main")).to_contain_text('1. raid fuel with c2 c3 c4 cards c3="Old Hand"')


def test_kerens_halt_asks_first(host, tabs):
    game = two_players(host, "keren")
    for line in ("accept", "seal default", "seal default"):
        for seat in ("gb-cinc", "it-cinc"):
            play(host, game, seat, line)
    british, seq = Phone(tabs(PHONE), host, game, "gb-cinc"), host.seat_view(game, None).seq
    british.filled("Call a halt").click()
    question = british.page.get_by_role("dialog")
    expect(question).to_contain_text("The Italians gain a reserve")
    assert host.seat_view(game, None).seq == seq
    british.sent(question.get_by_role("button", name="Call a halt"))
    expect(british.page.locator("#feedback")).to_contain_text("Accepted: halt")
