"""The site in a real browser, over real TLS."""

import os
import shutil
import ssl
import threading

import pytest
import trustme
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from pbem.engine import registry
from pbem.web import create_app
from tests.web import furnished


@pytest.fixture(params=["race", "somaliland"])
def served(request, open_host):
    name = request.param
    host = open_host({name: furnished.MODULES.get(name) or registry.installed()[name]})
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    server = make_server("127.0.0.1", 0, None, threaded=True, ssl_context=tls)
    host.serving_at(f"https://127.0.0.1:{server.port}")
    server.app = create_app(host)
    thread = threading.Thread(target=server.serve_forever)
    thread.start()
    yield host
    server.shutdown()
    thread.join()


@pytest.fixture
def page():
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1440, "height": 800}, ignore_https_errors=True)
        browser.close()


def test_the_host_takes_both_seats_and_plays(served, page):
    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", errors.append)

    def press(name):
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()
        page.wait_for_load_state()

    page.goto(served.sign_in_link().url)
    press("Sign in as the host")
    press("New game of")
    for mine in page.get_by_label("Me", exact=True).all():
        mine.check()
    press("Create the game")
    phrases = set()
    for _ in range(2):
        expect(page.get_by_label("A phrase for the dice")).not_to_have_value("")
        phrases.add(page.get_by_label("A phrase for the dice").input_value())
        press("Join the game")
        if not page.get_by_role("heading", name="Your turn").count():
            press("Switch to the")
    assert len(phrases) == 2

    (game,) = served.games()
    seat = game.due[0].seat
    # The race's first suggestions end the turn. The other game's first is its usual set-up.
    line = "note 39" if game.module == "race" else "setup default"
    tab = page.locator(f'label[for="verb-{line.split()[0]}"]:visible')
    if tab.count():
        tab.click()
    press(line)
    expect(page.get_by_role("status")).to_contain_text(f"Accepted: {line}")
    expect(page.locator(f".stack[data-side={seat}]").first).to_be_visible()
    for together in (".sheet", ".ask", "#text", "#send"):
        expect(page.locator(together)).to_be_in_viewport(ratio=0.99)

    box = page.get_by_label("Your own orders")
    box.fill("donee")
    press("Send")
    expect(page.get_by_role("alert")).to_contain_text('Did you mean "done"?')
    page.reload()
    expect(box).to_have_value("donee")
    box.fill("Done")
    press("Send")
    press("Switch to the")
    expect(page.get_by_role("heading", name="Your turn")).to_be_visible()
    assert not page.url.endswith(seat)

    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert errors == []
