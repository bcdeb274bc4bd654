"""The site's forms, each with the way to it. A new POST form or route fails test_once.py until it has one here."""

import socket
from dataclasses import dataclass, field, replace
from io import BytesIO

from pbem.boxes.making.draft import Draft
from pbem.engine.blanks import Blank
from pbem.engine.play.sketch import Sketch, SketchMark
from pbem.host import HOST, DraftChanges, Host, Settings, Terms, Upload
from pbem.mail.receiver import receive
from tests.support import forking, pictured_box, vassal_modules
from tests.support.club import account_of, join_club
from tests.support.hosting import ANN, BOB, started
from tests.support.replies import bounce, letters
from tests.support.tournaments import THE_HOST, begun
from tests.support.toy import Note
from tests.web.visitor import code_in, invited, link_in, mail_to

NEW = "new@example.org"
FORMS = {}
"""By name: its endpoint, its name in sources.py, and a function of a host and a page that leads to it."""


class WithAForm(forking.SealedRules):
    def blanks(self, state, seat):
        return [Blank(Note, "Take a note")]


MODULES = {"race": replace(forking.MODULES["race"], build=WithAForm)}


@dataclass(frozen=True)
class Form:
    path: str
    button: str
    """A selector."""
    typed: dict = field(default_factory=dict)
    """By selector: a text, a file, or True for something to click first."""

    def fill_in(self, page):
        for selector, value in self.typed.items():
            control = page.locator(selector).first
            if value is True:
                control.click()
            elif isinstance(value, str):
                control.fill(value)
            else:
                control.set_input_files(value)


def form(endpoint, source):
    return lambda way: FORMS.setdefault(way.__name__, (endpoint, source, way))


def button(words):
    return f'button:has-text("{words}"):visible'


def press(host, page, found):
    page.goto(host.base_url + found.path)
    found.fill_in(page)
    with page.expect_navigation():
        page.locator(found.button).first.click()


def signed_in(host, page, link_token):
    page.context.add_cookies(
        [{"name": "pbem-account", "value": host.sign_ins.by_link(link_token), "url": host.base_url}]
    )


def as_host(host, page):
    signed_in(host, page, host.sign_in_link().token)


def as_ann(host, page):
    host.sign_ins.ask(ANN, browser="another", client="")
    signed_in(host, page, link_in(mail_to(host, ANN)).rpartition("/")[2])


def at_anns(host, page, game):
    as_ann(host, page)
    return f"/games/{game}?seat=red"


@form("sign_in.ask", "parts/sign_in_form.html 1")
def asking_for_a_link(host, page):
    invited(host)
    return Form("/signin", button("Mail me"), {"#address": ANN})


@form("sign_in.code", "pages/sign_in_code.html 1")
def a_code(host, page):
    invited(host)
    press(host, page, Form("/signin", button("Mail me"), {"#address": ANN}))
    return Form("/signin/code", button("Sign in"), {"#code": code_in(mail_to(host, ANN))})


@form("sign_in.link", "pages/sign_in_link.html 1")
def a_sign_in_link(host, page):
    return Form(f"/signin/{host.sign_in_link().token}", "main button")


@form("sign_in.take_seat", "pages/take_seat.html 1")
def a_seats_link(host, page):
    return Form(f"/play/{host.all_links(started(host))['red'].token}", "main button")


@form("sign_in.sign_out", "pages/site_base.html 1")
def signing_out(host, page):
    as_host(host, page)
    return Form("/", button("Sign out"))


@form("sign_in.sign_out", "pages/account_settings.html 6")
def signing_out_everywhere(host, page):
    at_anns(host, page, started(host))
    return Form("/settings", button("Sign out everywhere"))


@form("mail_links.unsubscribe", "pages/unsubscribe.html 1")
def unsubscribing(host, page):
    invited(host)
    return Form(host.outbox.lease_next().unsubscribe_url.removeprefix(host.base_url), "main button")


@form("mail_links.confirm", "pages/confirm_address.html 1")
def confirming_an_address(host, page):
    host.contacts.move(started(host), "red", NEW)
    return Form(link_in(mail_to(host, NEW)), "main button")


@form("new_game.form", "pages/home.html 1")
def a_game_at_one_press(host, page):
    as_host(host, page)
    return Form("/", "form[data-begin] button")


@form("new_game.form", "pages/new_game.html 1")
def a_game_with_an_invitation(host, page):
    as_host(host, page)
    return Form("/new/race", button("Create the game"), {"[name=address-blue]": BOB})


@form("new_game.rematch", "parts/rematch.html 1")
def a_rematch(host, page):
    return Form(at_anns(host, page, forking.finished(host)), button("Swap sides"))


@form("forks.new", "pages/fork.html 1")
def a_fork(host, page):
    game = forking.finished(host)
    as_ann(host, page)
    return Form(f"/games/{game}/fork?seat=red", button("Start the fork"), {"[name=holder-blue][value=me]": True})


@form("forks.new", "pages/fork.html 2")
def an_offer_to_fork(host, page):
    game = forking.under_way(host)
    as_ann(host, page)
    return Form(f"/games/{game}/fork?seat=red", button("Offer the fork"))


def foreign_log(host):
    with Host(Settings(host.settings.home.with_name("other")), MODULES, host.clock) as other:
        return other.export(forking.finished(other), None)


@form("imports.upload", "pages/import.html 1")
def an_import(host, page):
    as_host(host, page)
    file = host.settings.home.with_name("game.jsonl")
    file.write_bytes(foreign_log(host))
    return Form("/import", button("Check and import"), {"#log": file})


@form("imports.manage", "pages/manage_import.html 1")
def making_an_import_private(host, page):
    as_host(host, page)
    game = host.import_log(foreign_log(host), public=True).game
    return Form(f"/games/{game}/import", button("Make it private"))


@form("imports.manage", "pages/manage_import.html 2")
def removing_an_import(host, page):
    as_host(host, page)
    return Form(f"/games/{host.import_log(foreign_log(host)).game}/import", button("Remove this import"))


@form("boxes.page", "pages/boxes.html 1")
def uploading_a_module(host, page):
    as_host(host, page)
    pictured_box.import_at_once(host)
    (file := host.settings.home.with_name("skirmish.vmod")).write_bytes(vassal_modules.skirmish())
    return Form("/boxes", button("Upload and import"), {"#module": file})


@form("boxes.page", "pages/box.html 1")
def uploading_a_saved_game(host, page):
    as_host(host, page)
    box = host.box_imports.add(HOST, Upload("", BytesIO(vassal_modules.skirmish())))
    pictured_box.import_at_once(host)
    (file := host.settings.home.with_name("turn3.vsav")).write_bytes(vassal_modules.saved_game())
    return Form(f"/boxes/{box}", button("Upload the saved game"), {"#save": file})


@form("boxes.show", "parts/forms.html 1")
def removing_a_box(host, page):
    as_host(host, page)
    return Form(f"/boxes/{pictured_box.keep(host)}", button("Yes, remove"), {".surely summary": True})


@form("attachments.page", "pages/files.html 1")
def attaching_a_file(host, page):
    at_anns(host, page, game := started(host))
    (file := host.settings.home.with_name("plan.txt")).write_text("Round the left")
    return Form(f"/games/{game}/files?seat=red", button("Attach"), {"#file": file, "#text": "step"})


@form("drafts.new", "pages/boxes.html 2")
def starting_a_draft(host, page):
    as_host(host, page)
    return Form("/boxes", button("Make a box"))


@form("drafts.new", "pages/box.html 2")
def a_draft_from_a_box(host, page):
    as_host(host, page)
    box = host.box_imports.add_draft(HOST, Draft("Snap", cards="name\nAce"), [])
    return Form(f"/boxes/{box}", button("Start a draft"))


@form("drafts.page", "pages/draft.html 1")
def saving_a_draft(host, page):
    as_host(host, page)
    return Form(f"/boxes/drafts/{host.drafts.start(HOST)}", button("Save and check"), {"#title": "Snap"})


@form("drafts.board", "pages/draft_board.html 1")
def a_boards_grid(host, page):
    as_host(host, page)
    draft, file = host.drafts.start(HOST), pictured_box.ART.boards[0]
    host.drafts.save(HOST, draft, DraftChanges(scan=("map.png", BytesIO(pictured_box.PICTURES[file]))))
    return Form(f"/boxes/drafts/{draft}/boards/{file}", button("Save and show"), {"#title": "North"})


@form("boxes.save_setup", "pages/save_setup.html 1")
def saving_a_set_up(host, page):
    as_host(host, page)
    host.modules["tabletop"] = pictured_box.MODULE
    game = pictured_box.new_game(host, pictured_box.keep(host))
    return Form(f"/games/{game}/save-setup", button("Save the set-up"), {"#name": "Turn 2"})


@form("lobby.give_name", "parts/seat_notices.html 1")
def a_substitutes_name(host, page):
    game = started(host, red=NEW)
    host.substitute(game, "red", ANN)
    return Form(at_anns(host, page, game), "#naming button", {"#own-name": "Ann"})


@form("lobby.decline", "parts/forms.html 1")
def calling_off_from_the_front_page(host, page):
    at_anns(host, page, invited(host))
    return Form("/", button("Yes, call"), {".surely summary": True})


@form("lobby.decline", "parts/forms.html 1")
def calling_off_from_the_game(host, page):
    return Form(at_anns(host, page, invited(host)), button("Yes, call"), {".surely summary": True})


@form("lobby.substitute", "pages/substitute.html 1")
def a_substitute(host, page):
    as_host(host, page)
    typed = {"[name=seat][value=red]": True, "#holder": NEW}
    return Form(f"/games/{started(host)}/substitute", button("Pass the seat on"), typed)


@form("host_page.page", "pages/host.html 1")
def inviting_a_player(host, page):
    as_host(host, page)
    return Form("/host", button("Invite"), {"#invite": NEW})


@form("host_page.page", "parts/forms.html 1")
def removing_a_player(host, page):
    host.accounts.invite(NEW)
    as_host(host, page)
    return Form("/host", button("Yes, remove"), {"#players .surely summary": True})


@form("host_page.page", "pages/host.html 2")
def inviting_a_player_again(host, page):
    host.accounts.invite(NEW)
    host.seating.remove(NEW)
    as_host(host, page)
    return Form("/host", button("Invite again"))


@form("mail_setup.page", "pages/mail_setup.html 1")
def setting_up_mail(host, page):
    as_host(host, page)
    silent = socket.create_server(("127.0.0.1", 0))  # so the trial gets no further while the page is open
    page.on("close", lambda page: silent.close())
    server = f"127.0.0.1:{silent.getsockname()[1]}"
    typed = {"#smtp": server, "#imap": server, "#password": "x"}
    return Form(f"/host/mail?address={ANN}&provider=other", button("Test and save"), typed)


@form("host_page.page", "parts/mail_queue.html 1")
def trying_the_mail_again(host, page):
    invited(host)
    host.outbox.failed(host.outbox.lease_next(), "451 Later")
    as_host(host, page)
    return Form("/host", button("Try again now"))


@form("host_page.page", "parts/forms.html 1")
def ending_a_game(host, page):
    started(host)
    as_host(host, page)
    return Form("/host", button("Yes, end"), {"#games .surely summary": True})


@form("account_settings.page", "pages/account_settings.html 1")
def a_name(host, page):
    as_host(host, page)
    return Form("/settings", "#your-name button", {"#name": "Ann"})


@form("account_settings.page", "pages/account_settings.html 3")
def a_new_address(host, page):
    as_host(host, page)
    return Form("/settings", button("Send a code"), {"#address": NEW})


@form("account_settings.page", "pages/account_settings.html 2")
def the_code_for_a_new_address(host, page):
    as_host(host, page)
    press(host, page, Form("/settings", button("Send a code"), {"#address": NEW}))
    return Form("/settings", button("Confirm"), {"#code": code_in(mail_to(host, NEW))})


@form("account_settings.page", "pages/account_settings.html 4")
def an_accounts_hours(host, page):
    at_anns(host, page, started(host))
    return Form("/settings", "#your-zone button:text-is('Save')", {"#zone": "Europe/Rome"})


@form("account_settings.page", "pages/account_settings.html 5")
def a_holiday_from_all_games(host, page):
    at_anns(host, page, started(host))
    return Form("/settings", button("Take it"), {"#holiday": "7"})


def new_webhook(host, page):
    at_anns(host, page, started(host))
    return Form("/settings/webhook", button("Save"), {"#own-url": "ntfy.sh/no-worker-posts-here"})


@form("webhooks.page", "pages/webhooks.html 2")
def setting_a_webhook(host, page):
    return new_webhook(host, page)


@form("webhooks.page", "pages/webhooks.html 1")
def testing_a_webhook(host, page):
    press(host, page, new_webhook(host, page))
    return Form("/settings/webhook", button("Send a test"))


@form("webhooks.page", "parts/forms.html 1")
def removing_a_webhook(host, page):
    press(host, page, new_webhook(host, page))
    return Form("/settings/webhook", button("Yes, remove"), {".surely summary": True})


@form("account_settings.delete", "pages/delete_account.html 1")
def deleting_an_account(host, page):
    at_anns(host, page, started(host))
    return Form("/settings/delete", button("Delete my account"), {"#address": ANN})


@form("seat_mail.mail", "pages/seat_mail.html 1")
def how_often_a_seat_is_mailed(host, page):
    game = started(host)
    as_ann(host, page)
    return Form(f"/games/{game}/mail?seat=red", button("Save"), {"[name=cadence] >> nth=-1": True})


@form("seat_mail.mail", "pages/seat_mail.html 2")
def a_seats_hours(host, page):
    game = started(host)
    as_ann(host, page)
    return Form(f"/games/{game}/mail?seat=red", "form:has(#zone) button.primary", {"#zone": "Europe/Rome"})


@form("seat_mail.mail", "parts/mail_trouble.html 1")
def dismissing_a_bounce(host, page):
    game = started(host)
    receive(host, bounce([each for each in letters(host) if each.address == ANN][-1].message_id, ANN))
    return Form(at_anns(host, page, game), button("Dismiss"))


@form("seat_mail.mail", "pages/seat_mail.html 3")
def a_seats_address(host, page):
    game = started(host)
    as_ann(host, page)
    return Form(f"/games/{game}/mail?seat=red", button("Send a confirmation"), {"#address": NEW})


@form("game.submit", "pages/join.html 1")
def joining(host, page):
    return Form(at_anns(host, page, invited(host)), button("Join the game"), {"#phrase": "a phrase"})


@form("game.submit", "parts/order_box.html 1")
def an_orders_button(host, page):
    return Form(at_anns(host, page, started(host)), '#play [name=order][value="peek"]')


@form("game.submit", "parts/order_box.html 1")
def typed_orders(host, page):
    return Form(at_anns(host, page, started(host)), "#send", {"#text": "step\npeek"})


@form("game.submit", "parts/order_forms.html 1")
def an_orders_form(host, page):
    return Form(at_anns(host, page, started(host)), ".blank-form button", {".blank-form [type=text]": "a plan"})


@form("game.submit", "parts/chat.html 1")
def chat(host, page):
    return Form(at_anns(host, page, started(host)), "#saying button", {'#tabs [href="#chat"]': True, "#say": "Hello"})


@form("game.submit", "parts/order_box.html 1")
def giving_a_seat_away(host, page):
    return Form(at_anns(host, page, started(host)), "#send", {"#text": f"substitute {NEW} confirm"})


@form("plans.page", "pages/plan.html 1")
def drop_a_step(host, page):
    host.submit(game := started(host), "red", "plan: step\nplan: dash\nplan: done", via="api")
    return Form(at_anns(host, page, game).split("?")[0] + "/plan", '[value="drop 1"]')


@form("plans.page", "pages/plan.html 2")
def file_a_plan(host, page):
    path = at_anns(host, page, started(host)).split("?")[0] + "/plan"
    return Form(path, button("File the plan"), {"#steps": "step\ndone"})


def at_a_sketch(host, page):
    host.modules["tabletop"] = pictured_box.MODULE
    game = pictured_box.new_game(host, pictured_box.keep(host), "Ambush")
    host.sketches.keep(game, "red", Sketch("s1", "Left hook", marks=(SketchMark("m1", "0:208,120", ("red:Militia",)),)))
    as_ann(host, page)
    return f"/games/{game}/sketch"


@form("sketches.page", "parts/forms.html 1")
def deleting_a_sketch(host, page):
    return Form(at_a_sketch(host, page), button("Yes, delete"), {".surely summary": True})


@form("plans.page", "pages/sketch_orders.html 1")
def filing_a_sketch(host, page):
    return Form(at_a_sketch(host, page) + "/orders?sketch=s1&for=plan", button("File as your plan"))


@form("sketch_orders.page", "pages/sketch_orders.html 2")
def previewing_a_sketch(host, page):
    return Form(at_a_sketch(host, page) + "/orders?sketch=s1", button("Preview these"), {"#lines": "pass"})


@form("game.submit", "pages/sketch_orders.html 3")
def playing_a_sketch(host, page):
    return Form(at_a_sketch(host, page) + "/orders?sketch=s1", button("Play these orders"))


@form("notes.keep", "parts/notes.html 1")
def notes(host, page):
    typed = {'#tabs [href="#private"]': True, "#notes-text": "Feint north."}
    return Form(at_anns(host, page, started(host)), button("Save the notes"), typed)


@form("club.records.show_page", "pages/club/member.html 1")
def showing_a_members_page(host, page):
    ann = join_club(host, ANN)
    as_ann(host, page)
    return Form(f"/club/members/{ann.id}", button("Show it to anybody"))


@form("club.front.page", "pages/club/join.html 1")
def joining_the_club(host, page):
    invited(host)
    as_ann(host, page)
    return Form("/club", button("Join"), {"#name": "Ann"})


def anns_visit_to_a_challenge(host, page, poster):
    for address in (ANN, BOB):
        join_club(host, address)
    as_ann(host, page)
    return f"/club/challenges/{host.challenges.post(account_of(host, poster), Terms('race'), 'red').id}"


@form("club.challenges.new", "pages/club/new_challenge.html 1")
def posting_a_challenge(host, page):
    anns_visit_to_a_challenge(host, page, BOB)
    return Form("/club/challenges/new/race", button("Post the challenge"), {"#note": "Evenings"})


@form("club.challenges.show", "pages/club/challenge.html 1")
def taking_a_challenge(host, page):
    return Form(anns_visit_to_a_challenge(host, page, BOB), button("Take the challenge"))


@form("club.challenges.show", "pages/club/challenge.html 2")
def withdrawing_a_challenge(host, page):
    return Form(anns_visit_to_a_challenge(host, page, ANN), button("Withdraw it"))


@form("club.challenges.page", "pages/club/challenges.html 1")
def asking_to_hear_of_challenges(host, page):
    anns_visit_to_a_challenge(host, page, BOB)
    return Form("/club/challenges", button("Tell me of them"))


@form("club.tournaments.new", "pages/club/new_tournament.html 1")
def announcing_a_tournament(host, page):
    host.accounts.rename(account_of(host, ANN), "Ann")
    as_ann(host, page)
    return Form("/club/tournaments/new/race", button("Announce"), {"#title": "Cup"})


@form("club.tournaments.page", "pages/club/tournament.html 1")
def entering_a_tournament(host, page):
    host.accounts.rename(account_of(host, ANN), "Ann")
    as_ann(host, page)
    return Form(f"/club/tournaments/{host.organising.announce(THE_HOST, Terms('race'), {})}", button("Sign up"))


@form("club.tournaments.page", "parts/club/organiser.html 1")
def cancelling_a_tournament(host, page):
    as_host(host, page)
    typed = {'summary:has-text("Cancel")': True, "#cancel-reason": "No time"}
    return Form(f"/club/tournaments/{begun(host)}", button("Cancel the tournament"), typed)
