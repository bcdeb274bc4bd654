"""A hand that plays on the free board's page: with fingers on a phone, and with a mouse on a desk."""

import time

from playwright.sync_api import expect

from tests.support.small_box import GRID

_PLAYER = "import('/static/board.js').then(({ player }) => player)"
_A_NEW_TAP = """() => {
  window.lastClick ??= addEventListener("click", (event) => (lastClick = event.timeStamp), true) ?? 0;
  return performance.now() - lastClick > 420;
}"""
"""A tap any sooner on the same spot is a double one."""
_QUICK_SECOND_TAP = """() => {
  const next = (listener) => addEventListener("click", listener, { capture: true, once: true });
  next(({ timeStamp }) => next((second) => Object.defineProperty(second, "timeStamp", { value: timeStamp + 150 })));
}"""
"""The next two taps are a double one, however long a busy machine takes between them."""
_NO_LONG_PRESS = """() => {
  const [usual, first] = [setTimeout, { capture: true, once: true }];
  addEventListener("pointerdown", () => (window.setTimeout = () => 0), first);
  document.querySelector(".board-map").addEventListener("pointerdown", () => (window.setTimeout = usual), first);
}"""
"""The next touch starts no timer, so it is no long press, however long a busy machine takes to move the finger."""


def hex_at(name):
    return GRID.centre(int(name[:2]), int(name[2:])) if isinstance(name, str) else name


class BoardHand:
    def __init__(self, page):
        self.page = page
        self._screen = page.context.new_cdp_session(page) if page.evaluate("navigator.maxTouchPoints") else None
        self._last = None
        self.settle()

    def read(self, expression, values=None):
        """Evaluates it with the page's `player` and its `view`."""
        return self.page.evaluate(f"(values) => {_PLAYER}.then((player, view = player.view) => {expression})", values)

    def settle(self):
        self.page.wait_for_selector("#game-page:not([aria-busy]) .board-map canvas", state="attached")
        self.read("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")

    def on_screen(self, place):
        box, at = self.page.locator(".board-map").bounding_box(), self.read("view.onScreen(values)", hex_at(place))
        return box["x"] + at["x"], box["y"] + at["y"]

    def tap(self, place, times=1):
        self._tap(*self.on_screen(place), times)

    def press(self, name, times=1):
        """Taps the first button of that name on the board, or in its question."""
        within = self.page.locator("#board-sure:popover-open, .free-board:not(:has(:popover-open))")
        (control := within.get_by_role("button", name=name).first).scroll_into_view_if_needed()
        box = control.bounding_box()
        self._tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, times)

    def _tap(self, x, y, times):
        near = self._last and abs(x - self._last[0]) + abs(y - self._last[1]) < 40
        if self._screen and (near or not self._last):
            self.page.wait_for_function(_A_NEW_TAP)
        self._last = x, y
        if self._screen:
            if times == 2:
                self.page.evaluate(_QUICK_SECOND_TAP)
            for _ in range(times):
                self.page.touchscreen.tap(x, y)
        else:
            self.page.mouse.click(x, y, click_count=times)
        self.settle()

    def touch(self, kind, *points, **more):
        fingers = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
        self._screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers, **more})

    def drag(self, start, end):
        start, end, mouse = self.on_screen(start), self.on_screen(end), self.page.mouse
        if self._screen:
            self.page.evaluate(_NO_LONG_PRESS)
            began, middle = time.time(), ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
            for step, (kind, *points) in enumerate((("Start", start), ("Move", middle), ("Move", end), ("End",))):
                self.touch(kind, *points, timestamp=began + step / 100)  # a flick, on a machine of any speed
        else:
            mouse.move(*start)
            mouse.down()
            mouse.move(*end, steps=2)
            mouse.up()
        self.settle()

    def played(self, line):
        expect(self.page.locator("#feedback .accepted code")).to_have_text(line)
        self.settle()

    def place_of(self, piece):
        """Where the page shows it."""
        return self.read("view.position.piece(values)?.place", piece)

    @property
    def selected(self):
        return self.read("player.pieces.map(({ id }) => id)")

    @property
    def view(self):
        return self.read("[view.map, view.scale, view.centre]")
