"""A game of Somaliland with known dice, and a hand that plays it on the page."""

import random
from unittest import mock

from playwright.sync_api import expect

from pbem.engine import registry
from tests.support.hosting import ANN, BOB, play

_SEED = 7
ACTIVATED = ("setup default", "done", "done", "activate desimone")
"""Italy then has 6 OP, and its main stack in 0114."""


def modules():
    return {"somaliland": registry.installed()["somaliland"]}


def seeded_game(host, *lines):
    """Public, joined and played this far. The dice depend on the game's id and seed, and on the phrases."""
    chance = random.Random(_SEED)
    with mock.patch("secrets.choice", chance.choice), mock.patch("secrets.token_bytes", chance.randbytes):
        game = host.create("somaliland", {"italian": ANN, "british": BOB})
    for seat, name in (("italian", "Ann"), ("british", "Bob")):
        play(host, game, seat, f"join {seat} phrase", name=name)
    for line in lines:
        play(host, game, host.game(game).due[0].seat, line)
    return game


class Hand:
    """It only clicks, or on a phone taps, and then waits for the answer."""

    def __init__(self, page):
        self.page = page
        self._touch = page.evaluate("navigator.maxTouchPoints > 0")

    def press(self, text, within="#play"):
        self.use(self.page.locator(within).locator("a, button, summary", has_text=text).locator("visible=true").first)

    def use(self, control):
        self._act(control.tap if self._touch else control.click)

    def _act(self, gesture):
        gesture()
        if self._touch:
            self.page.wait_for_timeout(450)  # a tap any sooner on the same spot would be a double one, which plays once
        self.wait()

    def switch(self):
        with self.page.expect_navigation():
            self.page.get_by_role("link", name="Switch to the").click()

    def counter(self, name):
        self.use(self.page.locator(f'#fan [data-counter="{name}"]'))

    def point(self, place):
        """A place that is out of sight is first dragged into the middle."""
        frame, (x, y) = self.page.locator("#sheet").bounding_box(), self.middle(place)
        across, down = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
        if not self.page.evaluate("([x, y]) => document.elementFromPoint(x, y)?.id === 'sheet'", [x, y]):
            # In several strokes, since Firefox's driver does not let the pointer leave the window.
            strokes = int(2 * max(abs(across - x) / frame["width"], abs(down - y) / frame["height"])) + 1
            for _ in range(strokes):
                self.drag(across, down, (across - x) / strokes, (down - y) / strokes)
        at = self.middle(place)
        self._act(lambda: (self.page.touchscreen.tap if self._touch else self.page.mouse.click)(*at))

    def drag(self, x, y, across, down):
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + across, y + down, steps=2)
        self.page.mouse.up()

    def middle(self, place):
        box = self.page.locator(f':is(.hex, .box)[data-place="{place}"]').bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def wait(self):
        self.page.wait_for_selector("#game-page:not([aria-busy])")

    def accepted(self, line):
        expect(self.page.locator("#feedback")).to_contain_text(f"Accepted: {line}")
