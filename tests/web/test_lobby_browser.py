"""The pages around the games, in a real browser."""

import dataclasses
import json

from playwright.sync_api import expect

from pbem.engine.contract import Option
from tests.support.hosting import ANN, BOB, stored
from tests.support.serving import serving
from tests.support.toy import RACE
from tests.web.browsing import DESK, PHONE, assert_accessible, browser, serve, tabs  # noqa: F401
from tests.web.test_lobby import Named, ended, name_seats
from tests.web.visitor import code_in, invited, mail_to, started


def press(page, name):
    """Waits as a person would: a button can be drawn before its form has loaded, or while an order is on its way."""
    button = page.get_by_role("button", name=name).first
    expect(button).to_be_visible()
    page.wait_for_load_state()
    expect(page.locator("#game-page[aria-busy]")).to_have_count(0)
    button.click()


def test_five_clicks_and_no_typing_lead_from_the_start_to_a_first_move_as_either_side(tabs, home):
    page = tabs(DESK)
    with serving() as server:
        page.goto(server.sign_in)  # the first click, on the printed link
        press(page, "Sign in as the host")
        front = page.url
        for name in ("Play Italian against the computer", "Activate HQ De Simone"):
            press(page, name)
        expect(page.locator("#step-prompt")).to_contain_text("Pick a counter to move")
        page.goto(front)  # as after the second click
        for name in ("Play British against the computer", "setup default", "Finish the set-up"):
            press(page, name)
        expect(page.locator("#lines")).to_contain_text("Italian activation 1")
        expect(page.get_by_role("heading", name="Your turn")).to_be_visible()
        events = [json.loads(event.line) for event in stored(home, page.url.split("/")[4].partition("?")[0])]
        page.close()
    played = [(event["head"]["seat"], event["body"]["text"].split()[0]) for event in events if "text" in event["body"]]
    assert played[:3] == [("british", "setup"), ("british", "done"), ("italian", "activate")]
    assert {("italian", "move"), ("italian", "attack")} & set(played)  # which, depends on the dice


def test_every_page_is_accessible_and_the_scripts_do_their_part(open_host, serve, tabs, home):
    options = (Option("sides", "Sides", {}, "red, blue"),)
    named = dataclasses.replace(
        RACE, id="named", title="Named", options=options, build=Named, optional_seats=("umpire",), name_seats=name_seats
    )
    host = open_host({"race": RACE, "named": named})
    url, page = serve(host), tabs(PHONE, timezone_id="Europe/Rome")
    game, *_ = started(host), invited(host), ended(host)

    page.goto(url)
    assert_accessible(page)
    page.get_by_label("Your e-mail address").fill(ANN)
    press(page, "Mail me a link")
    expect(page.get_by_label("The code")).to_be_focused()
    page.keyboard.type(code_in(mail_to(host, ANN)) + "\n")
    expect(page.get_by_role("heading", name="Games to join")).to_be_visible()
    assert_accessible(page)

    page.goto(f"{url}/new/named")
    page.get_by_label("Sides", exact=True).fill("red, green")
    page.locator("[name=address-blue]").press_sequentially("bob@")
    expect(page.locator("[name=address-green]")).to_be_focused()
    expect(page.get_by_label("E-mail address of the green player")).to_have_value("bob@")
    page.get_by_role("group", name="Green seat").get_by_label("Me", exact=True).check()
    assert_accessible(page)
    press(page, "Create the game")
    expect(page.get_by_role("heading", name="Your turn")).to_be_visible()
    joins = [json.loads(event.line) for event in stored(home, page.url.split("/")[4].partition("?")[0])[1:3]]
    assert [join["head"]["seat"] for join in joins] == ["red", "green"]
    assert joins[0]["body"]["phrase"] != joins[1]["body"]["phrase"]

    page.goto(f"{url}/games/{game}#notes")
    page.get_by_label("Private notes").fill("Feint north.")
    expect(page.locator("#notes-status")).to_have_text("Saved.")
    assert host.seating.notes(game, "red") == "Feint north."

    page.goto(f"{url}/settings")
    expect(page.locator("#zone")).to_have_value("Europe/Rome")  # taken when she joined
    page.locator("#zone").fill("Asia/Tokyo")
    page.keyboard.press("Enter")
    press(page, "Use Europe/Rome")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Your time zone is Europe/Rome")
    assert_accessible(page)
    page.get_by_role("link", name="Delete my account").click()
    expect(page.get_by_role("button", name="Delete my account")).to_be_visible()
    assert_accessible(page)

    page.set_viewport_size({"width": DESK, "height": 860})
    page.goto(host.sign_in_link().url)
    press(page, "Sign in as the host")
    page.get_by_role("link", name="Host").click()
    page.locator("summary", has_text=BOB).click()
    assert_accessible(page)
    press(page, "Yes, remove")
    expect(page.get_by_role("status")).to_contain_text("can no longer sign in")
