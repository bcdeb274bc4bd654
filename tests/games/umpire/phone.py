"""A player's phone beside the table."""

from playwright.sync_api import expect

from pbem.engine import registry
from tests.support.hosting import ANN, BOB, seated
from tests.web.browsing import PHONE, take_seat


class Phone:
    def __init__(self, page, host, game, seat):
        self.page, self.host, self.game = page, host, game
        take_seat(page, host, game, seat)

    def tap(self, line):
        self.sent(self.page.locator(f'button[name="order"][value="{line}"]:visible').first)

    def fill(self, form, **inputs):
        self.sent(self.filled(form, **inputs))

    def filled(self, form, **inputs):
        sheet = self.page.locator(f'form[aria-label="{form}"]')
        for fold in ("details.blank-group", "details.blank"):
            folded = self.page.locator(f"{fold}:not([open])").filter(has=sheet)
            if folded.count():
                folded.locator("> summary").tap()
        for label, value in inputs.items():
            labelled = sheet.locator("label").filter(has_text=label.replace("_", " "))
            control = labelled.locator("input, select, textarea").first
            if value is True:
                control.check()
            elif control.evaluate("each => each.tagName") == "SELECT":
                control.select_option(value)
            else:
                control.fill(value)
        return sheet.get_by_role("button")

    def sent(self, button):
        table = self.page.locator("#game-page")
        version = table.get_attribute("data-version")
        button.click()  # two quick taps on one spot would be a double tap, which the page ignores
        expect(table).not_to_have_attribute("data-version", version)

    def sees(self, text):
        self.page.reload()
        expect(self.page.locator("main")).to_contain_text(text)


def phones(open_host, serve, tabs, module, seats):
    host = open_host(registry.installed())
    serve(host)
    game = seated(host, module, dict(zip(seats, (ANN, BOB), strict=True)))
    return host, game, *(Phone(tabs(PHONE), host, game, seat) for seat in seats)
