"""What a phone loads to show a large board, and how long the page takes to draw it: `python -m benchmarks.board_page`.

It needs Chromium. The module is the speed benchmark's, without its charts.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.box_import import FULL, write_module
from benchmarks.speed.servers import running, site
from pbem.host import HOST, Host, Settings, Upload

_WITH_PLAYER = "import('/static/board.js').then(async ({ player }, view = player.view) => %s)"
_LOADED = """() => {
  const entries = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
  return entries.filter(({ name }) => !name.includes("/changes")).map(({ transferSize }) => transferSize);
}"""
_FRAME_TIME = """{
  const times = [];
  for (let frames = 0; frames < 21; frames++) {
    await new Promise(requestAnimationFrame);
    let began;
    requestAnimationFrame(() => (began = performance.now()));
    view.redraw();
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - began);
  }
  return times.sort((one, other) => one - other)[10];
}"""
_STEPS = {
    "The first view, with an empty cache": "0",
    "Zooming in until pieces just get their pictures": "view.leaflet.setZoom(Math.log2(21 / 75), { animate: false })",
    "Zooming in until they are easy to tap": "view.leaflet.setZoom(Math.log2(46 / 75), { animate: false })",
    "A move": "player.orders.send('move \"Unit 1\" to near (3500,2500) px')",
}


def _settled(page: Page) -> list[int]:
    """The size of each answer so far, once two seconds have brought no more."""
    sizes: list[int] = []
    while sizes != (sizes := page.evaluate(_LOADED)):
        page.wait_for_timeout(2000)
    return sizes


def main() -> None:
    with TemporaryDirectory() as folder:
        write_module(file := Path(folder, "large.vmod"), FULL._replace(megabytes=0))
        with Host(Settings(home := Path(folder, "site"))) as host, file.open("rb") as module:
            box = host.boxes.choose(HOST, host.box_imports.add(HOST, Upload(file.name, module)), "")
            game = host.create("tabletop", {"red": HOST, "blue": HOST}, box=box, mailed=False)
            for seat in ("red", "blue"):
                host.submit(game, seat, "join some words", via="cli")
            cookie = host.sign_ins.by_link(host.sign_in_link().token)
        with running(site(home)) as (server,), sync_playwright() as playwright:
            program = shutil.which("chromium") or shutil.which("chromium-headless-shell")
            address, browser = f"http://127.0.0.1:{server.port}", playwright.chromium.launch(executable_path=program)
            page = browser.new_page(viewport={"width": 390, "height": 760}, device_scale_factor=3, has_touch=True)
            page.context.add_cookies([{"name": "pbem-account", "value": cookie, "url": address}])
            page.add_init_script("performance.setResourceTimingBufferSize(1e5)")
            page.goto(f"{address}/games/{game}?seat=red")
            before = 0
            for what, script in _STEPS.items():
                page.evaluate(_WITH_PLAYER % f"void await {script}")
                sizes, drawing = _settled(page), page.evaluate(_WITH_PLAYER % _FRAME_TIME)
                loaded = f"{sum(sizes[before:]) / 1000:,.0f} kB in {len(sizes) - before} answers"
                print(f"{what}: {loaded}, drawn in {drawing:.0f} ms")
                before = len(sizes)
            browser.close()


if __name__ == "__main__":
    main()
