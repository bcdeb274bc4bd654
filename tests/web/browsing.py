"""The site in Chromium or Firefox. A test file imports the fixtures that it uses, and `browser` with `tabs`."""

import os
import re
import shutil
import threading
from contextlib import ExitStack, closing, contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from pbem.web import create_app
from tests.web.firefox import Firefox

DESK, PHONE = 1440, 320
_HEIGHTS = {DESK: 860, PHONE: 640}
_PATIENCE = 120_000
"""Milliseconds. Only a failing test waits this long, but on a busy machine a box's import gives way to all else."""
_SERVER_STOPPED = re.compile("net::ERR_(CONNECTION_REFUSED|CONNECTION_RESET|SOCKET_NOT_CONNECTED)")
"""No fault of the page's: it goes on polling and saving between its server's stop and its own closing."""
_AXE = """async () => {
  const printed = document.querySelector(".printed");
  const shapes = [...(printed?.children ?? [])];
  printed?.replaceChildren();
  const { violations } = await axe.run({ exclude: [".drawing > svg > *"] }, { resultTypes: ["violations"] });
  printed?.replaceChildren(...shapes);
  return violations;
}"""
"""A map's thousands of shapes are one picture to a screen reader. They are put aside, since axe would measure each."""


@pytest.fixture(scope="module")
def browser(request):
    launch = Firefox if request.config.getoption("--firefox") else _chromium
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as playwright, closing(launch(playwright)) as launched:
        yield launched


def _chromium(playwright):
    """The headless shell is the same engine without a browser's windows, and opens a page in half the time."""
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    return playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tabs(browser):
    """Opens a page with cookies of its own. A console error that is left in its `errors` fails the test."""
    opened = []

    def tab(width=DESK, **options):
        size = {"width": width, "height": _HEIGHTS.get(width, 800)}
        usual = {"viewport": size, "has_touch": width == PHONE, "ignore_https_errors": True, "reduced_motion": "reduce"}
        page = browser.new_context(**usual | options).new_page()
        page.set_default_timeout(_PATIENCE)
        page.errors = watch_errors(page)
        opened.append(page)
        return page

    yield tab
    for page in opened:
        page.context.close()
    errors = [error for page in opened for error in page.errors]
    assert not errors, errors


@pytest.fixture
def serve():
    """Serves a host's site on loopback until the test ends, and gives its address."""
    with ExitStack() as stack:
        yield lambda host, tls=None: stack.enter_context(serving(host, tls))


@contextmanager
def serving(host, tls=None):
    with server_for(host, tls):
        yield host.base_url


@contextmanager
def server_for(host, tls=None):
    server = make_server("127.0.0.1", 0, None, threaded=True, ssl_context=tls)
    host.serving_at(f"{'https' if tls else 'http'}://127.0.0.1:{server.port}")
    server.app = create_app(host)
    thread = threading.Thread(target=server.serve_forever, args=(0.05,))
    thread.start()
    try:
        yield server
    finally:
        server.shutdown()
        thread.join()


def watch_errors(page):
    """A list that gathers the page's console errors and uncaught exceptions."""
    errors = []

    def note(message):
        if message.type == "error" and not _SERVER_STOPPED.search(message.text):
            errors.append(message.text)

    page.on("console", note)
    page.on("pageerror", lambda error: errors.append(str(error)))
    return errors


def take_seat(page, host, game, seat):
    page.goto(host.all_links(game)[seat].url)
    page.locator("main button.primary").first.click()
    page.wait_for_url(f"**/games/{game}*")


def assert_accessible(page):
    """No serious or critical axe finding, no question that nobody opened, and nothing to scroll to sideways."""
    page.wait_for_load_state()  # its text can be found before its styles have come
    expect(page.locator("[popover]:not(:popover-open):visible")).to_have_count(0)
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {Axe().axe_script} }}")
    found = page.evaluate(_AXE)
    serious = [
        f"{each['id']}: {node['html'][:200]} {node['failureSummary']}"
        for each in found
        if each["impact"] in ("serious", "critical")
        for node in each["nodes"]
    ]
    assert not serious, "\n".join(serious)
    width = page.evaluate("document.documentElement.scrollWidth")
    assert width <= page.viewport_size["width"], f"The page is {width} pixels wide."
