"""Ways to change what a table's page holds, and to have it updated."""

from playwright.sync_api import expect

from tests.support.hosting import play

CONTROLS = ":is(input, select, textarea):not([type=hidden])"
CHANGE_EVERY_CONTROL = f"""(within) => {{
  for (const [n, control] of within.querySelectorAll("{CONTROLS}").entries()) {{
    if (control.options) control.selectedIndex = (control.selectedIndex + 1) % control.options.length;
    else if (control.type === "checkbox") control.checked = !control.checked;
    else if (control.type === "time") control.value = "12:34";
    else if (["text", "textarea", "number"].includes(control.type)) control.value = String(n + 17);
    else throw new Error(`No test changes a control of the type ${{control.type}}.`);
    for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, {{ bubbles: true }}));
  }}
}}"""


def poll_now(page):
    page.evaluate("dispatchEvent(new Event('online'))")


def updated_after(page, host, game, seat, text):
    version = page.locator("#game-page").get_attribute("data-version")
    play(host, game, seat, text)
    poll_now(page)
    expect(page.locator("#game-page")).not_to_have_attribute("data-version", version)
