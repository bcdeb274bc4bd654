"""The table of limits in docs/limits.md gives the figures that the code has."""

import pkgutil
import re
from datetime import timedelta
from pathlib import Path

import pytest

from pbem.host.accounts.limits import Limit

CONSTANTS = {
    "Pages, for one client": "web.throttle.PAGES",
    "Polls, for one client. A game in a visible tab asks once a second at most": "web.throttle.POLLS",
    "The API and `/healthz`, for one client": "web.throttle.API_CALLS",
    "Processor time for those three, for one client": "web.throttle.CPU_SECONDS",
    "Wrong links and tokens, for one client": "web.throttle.WRONG_TOKENS",
    "A box's pictures, for one client": "web.throttle.PICTURES",
    "Processor time for those, apart from the rest": "web.throttle.CPU_SECONDS",
    "A request's body, with its uploads": "web.errors.MAX_REQUEST",
    "A request's address and headers": "cli.http_server._LARGEST_HEADERS",
    "Connections": "cli.http_server._CONNECTIONS cli.http_server.THREADS",
    "Requests that wait for a log to be checked": "host.queries.audits.MOST_WAITING",
    "Tournaments' downloads that are packed at once": "host.club.tournaments.catalogue.MOST_DOWNLOADS",
    "A repeat of a form is recognised": "host.accounts.sent_forms.KEPT",
    "The same form on a newly loaded page, after a lost answer, is recognised": (
        "host.accounts.sent_forms.KEPT_UNANSWERED"
    ),
    "A repeat waits for the first request": "host.accounts.sent_forms.WAIT_SECONDS",
    "A selection on the map": "host.queries.page_hints.MOST_PICKS host.queries.page_hints.LONGEST_PICK",
    "Sign-in mails to an address": "host.accounts.limits.SIGN_INS_OF_AN_ADDRESS",
    "Sign-in requests, for one client": "host.accounts.limits.SIGN_INS_OF_A_CLIENT",
    "Typed codes, for one client": "host.accounts.limits.CODES_OF_A_CLIENT",
    "Guesses at one code": "host.accounts.sign_ins.MOST_GUESSES",
    "Sign-in mails from an open site to unknown addresses": "host.accounts.limits.NEW_ADDRESSES",
    "An account's new games and imports": "host.accounts.limits.GAMES",
    "Invitations": (
        "host.accounts.limits.INVITATIONS host.accounts.limits.ALL_INVITATIONS host.accounts.limits.HOSTS_INVITATIONS"
    ),
    "Changes of address": "host.accounts.limits.ADDRESS_CHANGES host.accounts.limits.SEAT_MOVES",
    "A [webhook](webhooks.md)'s URL": "host.webhooks.urls.LONGEST_URL",
    "Setting or testing a webhook": "host.accounts.limits.WEBHOOK_TESTS",
    "A notice to a webhook": "host.webhooks.payloads.LONGEST_TITLE host.webhooks.payloads.LONGEST_TEXT",
    "A webhook's look-up, and its answer": "host.webhooks.delivery.PATIENCE_SECONDS",
    "A webhook's failures in a row": "host.webhooks.sender.MOST_FAILURES",
    "A pause that a webhook's service asks for": "host.webhooks.delivery.LONGEST_WAIT",
    "A notice waits for a webhook": "host.maintenance.pruning.WEBHOOK_NOTICES_KEPT",
    "An e-mail address": "host.model.addresses.MAX_ADDRESS",
    "A player's name": "host.seats.player_names.MAX_NAME",
    "Boxes that a game's [statistics](club.md#wins-by-side) link to, and ways of playing that they list": (
        "host.club.statistics.MOST_BOXES_LISTED host.club.statistics.MOST_VARIANTS"
    ),
    "A [tournament](tournaments.md)'s players": (
        "audit.tournaments.record.MOST_ENTRANTS host.club.tournaments.commands.MOST_INVITED"
    ),
    "Its title, and the reason for a ruling": (
        "host.club.tournaments.regulations.LONGEST_TITLE host.club.tournaments.regulations.LONGEST_REASON"
    ),
    "Its games at a time for a player, and the days to join one": (
        "host.club.tournaments.regulations.MOST_AT_ONCE "
        "host.club.tournaments.regulations.FEWEST_JOIN_DAYS "
        "host.club.tournaments.regulations.MOST_JOIN_DAYS"
    ),
    "A member's new tournaments": ("host.club.tournaments.commands.TOURNAMENTS"),
    "An organiser's decisions": (
        "host.club.tournaments.commands.RULINGS "
        "host.club.tournaments.commands.MOST_RULINGS "
        "host.club.tournaments.commands.RULINGS_AFTER_THE_END"
    ),
    "A download, for `pbem tournament verify`": (
        "audit.tournaments.download.MAX_DOWNLOAD "
        "audit.tournaments.download.MOST_FILES "
        "audit.tournaments.download.MOST_PACKED "
        "audit.tournaments.download.MAX_SUMMARY"
    ),
    "The note on a [challenge](challenges.md)": ("host.club.challenges.LONGEST_CHALLENGE_NOTE"),
    "A member's open challenges": ("host.club.challenges.MOST_OPEN"),
    "A challenge is open": ("host.club.challenge_list.LIFETIME"),
    "Joining a challenge's game": ("host.club.challenges.TIME_TO_JOIN"),
    "A closed challenge is kept": ("host.club.challenge_upkeep.CLOSED_KEPT"),
    "Challenges on a page or in a mail, and a member's own that are listed": (
        "host.club.challenge_list.CHALLENGES_ON_A_PAGE host.club.challenge_list.OWN_CHALLENGES_SHOWN"
    ),
    "Mails about new challenges": (
        "host.club.challenge_mail.BETWEEN_ANNOUNCEMENTS "
        "host.club.challenge_mail.ANNOUNCEMENTS_AT_ONCE "
        "host.club.challenge_mail.SHARE_FOR_ANNOUNCEMENTS"
    ),
    "Ratings or results in one mail": "host.club.record_lines.ROWS_IN_A_MAIL",
    "A seat's private notes": "host.commands.seating.LONGEST_NOTES",
    "A seat's [sketches](planning-board.md) in a game": "host.seats.sketches.MOST_SKETCHES",
    "A sketch": (
        "host.seats.sketches.MOST_MARKS host.seats.sketches.LARGEST_SKETCH host.seats.sketches.LONGEST_SKETCH_NAME"
    ),
    "Seats that a browser holds by link": "web.visitor.MOST_SEATS",
    "Orders in a message": "engine.play.message.MAX_LINES",
    "A line": "engine.line.MAX_LINE engine.shorthand.MAX_ORDERS_IN_LINE",
    "A condition": "engine.language.conditions.MAX_TESTS engine.language.planning_lines.MAX_BRANCHES_IN_LINE",
    "A plan": "engine.play.plans.MAX_STEPS engine.play.plans.MAX_PLAN_LINES",
    "What a plan keeps to tell its player": "engine.play.plans.STEPS_REMEMBERED engine.play.seat_view.MAX_REPORT_LINES",
    "Orders piped to `pbem order`": "cli.order.MAX_PIPED",
    "The phrase of a `join`": "engine.play.message.MAX_PHRASE",
    "A bid for a side": "engine.play.side_choice.MOST_POINTS",
    "Answers to a message's questions": ("host.model.results.MAX_ANSWERS host.model.results.MAX_MAPS"),
    "An answer kept whole for good, for a [repeated key](api.md#orders)": (
        "host.commands.idempotency.MAX_LASTING_ANSWER"
    ),
    "Longer answers, and those to messages that changed nothing": (
        "host.commands.idempotency.ANSWERS_KEPT host.commands.idempotency.ANSWER_KEPT"
    ),
    "A log, with its ancestors'": "audit.reader.MAX_LOG audit.events.MAX_EVENT_BYTES",
    "The part of a log that play can fill": "host.repository.quotas.MAX_PLAY",
    "Rolls that are not a side's own secret ones": "audit.dice.CHAIN_LENGTH",
    "A side's own secret rolls": "audit.dice.CHAIN_LENGTH",
    "The text of a side's orders": "host.repository.quotas.MAX_TEXT",
    "The part of each share that a side can use while it waits": "host.repository.quotas.WHILE_WAITING",
    "A seat's orders out of turn, between hand-offs or its own dice": "engine.play.match.MOST_WHILE_WAITING",
    "A side's orders about a draw, the clock or a fork": (
        "host.repository.quotas.MAX_REQUESTS host.repository.quotas.MAX_REQUESTS_IN_A_ROW"
    ),
    "A seat's chat": "host.repository.quotas.MAX_CHAT",
    "Undo": "engine.play.undo.UNDO_DEPTH",
    "What a fork takes over": "host.creation.fork_identities.MOST_ANCESTORS host.repository.quotas.MAX_INHERITED",
    "The time for a decision, its extensions, a bank, and a seat's holidays": "engine.play.clock.MOST_DAYS",
    "Extensions of one decision for short outages and failing mail": "host.timekeeping.lost_time.MOST_REPRIEVES",
    "Time repaid to one decision for long outages, sleep and late mail": "host.timekeeping.lost_time.MOST_REPRIEVES",
    "Quiet hours": "host.timekeeping.hours.LONGEST_QUIET_HOURS",
    "Times that players can pass a seat on": "host.commands.handover.MOST_HANDOVERS",
    "A side in an umpired game": (
        "games.umpire.reports.MOST_PENDING games.umpire.sealing.MOST_LINES games.umpire.notes.MOST_SECRETS"
    ),
    "Declarations that can be disputed or retracted": "games.umpire.declarations._DECLARATIONS_KEPT",
    "Declarations and agreed reports after a disputed one": "games.umpire.history._MOST_EVENTS",
    'Waiting reports and disputes whose cards have a forecast and an "Amend it" form': "games.umpire.page.DETAILED",
    "A name that a player makes up for a deck or a piece": "engine.made_up.LONGEST_NAME",
    "A side in `tabletop`": "games.tabletop.decks.MOST_DECKS games.tabletop.decks._MOST_CARDS_OF_A_SIDE",
    "A deck": (
        "games.tabletop.card_lists.MOST_CARDS games.tabletop.card_lists.LONGEST_CARD "
        "games.tabletop.moving_cards.MOST_DRAWN"
    ),
    "A side's texts for cards": "games.tabletop.decks._MOST_TEXTS games.tabletop.decks._LONGEST_TEXT",
    "Cards and counters that a side has put on the map from decks": "games.tabletop.cards_on_map.MOST_ON_MAP",
    "Cards shown in an answer, among the discards, as known, or with all their buttons": (
        "games.tabletop.card_page.MOST_SHOWN"
    ),
    "A pasted list of cards": "games.tabletop.spreadsheets.LONGEST_PASTE games.tabletop.spreadsheets.MOST_COLUMNS",
    "A game of `pbem selfplay`": "conformance.selfplay.MAX_MOVES",
    "A side on the board": (
        "games.umpire.board.pieces.MOST_ADDED games.umpire.board.pieces.MOST_AT_ONCE "
        "games.umpire.board.aids.MOST_COUNTERS"
    ),
    "A piece": ("engine.box.MOST_MARKERS engine.box_fields.LONGEST_BOX_NAME games.umpire.board.pieces.LARGEST_PIECE"),
    "A move's path": "games.umpire.board.reading.MOST_STEPS",
    "A measured table": "games.umpire.miniatures.scale.SMALLEST_TABLE games.umpire.miniatures.scale.LARGEST_TABLE",
    "Terrain and templates": (
        "games.umpire.miniatures.terrain.MOST_FEATURES games.umpire.miniatures.terrain.MOST_POINTS "
        "games.umpire.miniatures.terrain.LARGEST_FEATURE games.umpire.miniatures.terrain.MOST_SCATTER_DICE"
    ),
    "Places that the board's page asks to have named": "web.board.MOST_POINTS_NAMED",
    "An answer about the board": "games.umpire.board.questions.MOST_ROWS",
    "A box's contents": (
        "engine.box.MOST_BOARDS engine.box.MOST_KINDS "
        "engine.box.MOST_BOX_DECKS engine.box.MOST_BOX_CARDS "
        "engine.box.MOST_TABLES engine.box.MOST_TRACKS "
        "engine.box.MOST_SETUPS engine.box_fields.LONGEST_BOX_TEXT"
    ),
    "A kind of piece": ("engine.box.MOST_LAYERS engine.box.MOST_LEVELS"),
    "A set-up's maps": ("engine.box.MOST_MAPS engine.maps.MOST_BOARDS_ON_A_MAP engine.box_fields.MOST_PIXELS"),
    "A set-up's places": (
        "engine.box_data.MOST_CELLS engine.grids.MOST_POINTS engine.maps.MOST_ZONES engine.maps.MOST_CORNERS "
        "engine.maps.MOST_CROSSINGS"
    ),
    "A set-up's pieces": ("engine.box.MOST_PLACED engine.box_data.MOST_BOX_DATA engine.box_data.MOST_SECRET_ORDERS"),
    "An account's boxes and other uploads. The host has neither limit": (
        "host.settings.Settings.quota_mb host.uploads.box_builder.MOST_BOXES"
    ),
    "An upload of a module and a saved game": "host.uploads.box_imports.LARGEST_UPLOAD",
    "An import. An account and a server process each run one at a time": (
        "boxes.child.MOST_MINUTES boxes.child.MOST_MEMORY"
    ),
    "The pixels in all of a box's boards with pictures": "boxes.building.MOST_BOARD_PIXELS",
    "The picture of a piece or a card": "boxes.box_pictures.LONGEST_EDGE boxes.box_pictures.MOST_SPRITE_PIXELS",
    "An account's drafts of boxes": "host.uploads.drafts.MOST_DRAFTS",
    "A draft": "boxes.making.draft.MOST_SCANS boxes.making.draft.MOST_PICTURES boxes.making.draft.LONGEST_TEXT",
    "One upload to a draft": (
        "host.uploads.drafts.LARGEST_DRAFT_UPLOAD host.uploads.drafts.MOST_PICTURES_AT_ONCE "
        "boxes.box_pictures.MOST_SPRITE_PIXELS"
    ),
    "Marks on a draft's board": "boxes.making.draft.MOST_MARKS boxes.making.grid_fitting.MOST_NUMBERED_MARKS",
    "A draft's counters": (
        "boxes.making.counters.MOST_COUNTERS boxes.making.counters.MOST_COPIES "
        "boxes.making.assembly.SMALLEST_COUNTER boxes.making.assembly.LARGEST_COUNTER"
    ),
    "A box's dice table, and its rules": (
        "boxes.making.dice_tables.MOST_TABLE_COLUMNS engine.box.MOST_LEVELS engine.box.MOST_RULES_LINES"
    ),
    "Pieces on a page of a box": "web.boxes.KINDS_A_PAGE",
    "The report in a view": "engine.play.seat_view.MAX_REPORT_LINES engine.play.seat_view.MAX_REPORT_TEXT",
    "The report in a mail": "mail.writing.position.MOST_REPORT_LINES mail.writing.position._MOST_REPORT_BYTES",
    "Chat in a mail": "host.seats.chat.LINES_SHOWN host.seats.chat.MAX_MAILED_TEXT",
    "A page of a list": (
        "web.game.REPORT_LINES_A_PAGE host.seats.chat.LINES_SHOWN web.audit.ROLLS_A_PAGE web.host_page.PAGE_SIZE"
    ),
    "A game's tree of forks": "host.queries.catalogue.MOST_RELATIVES",
    "Example orders in a mail": "mail.writing.examples.MOST_EXAMPLES mail.writing.examples.MOST_EXAMPLES_IN_STATUS",
    "A mail's list of logged orders": "host.messaging.logged_orders.LIST_BYTES audit.order_lists.LONGEST_ORDER",
    "A digest": "host.messaging.cadence.GAMES_IN_A_DIGEST mail.writing.digest.MOST_HTML_BYTES",
    "A map's picture": "render.png.MOST_PIXELS",
    "A board's pictures in a mail": (
        "render.board_crops.MOST_CROPS render.board_picture.CLOSE_UP_WIDTH render.board_picture.WHOLE_MAP_SIDE "
        "render.jpeg.MOST_JPEG_BYTES"
    ),
    "A board's pieces in a mail's text": (
        "mail.writing.board.MOST_PIECES_IN_A_NOTICE mail.writing.board.MOST_PIECES_IN_AN_ANSWER"
    ),
    "Attached pictures shown in a mail": "mail.writing.attached.MOST_PREVIEWS render.jpeg.PREVIEW_SIDE",
    "Requests for a log, a file, a past position or the like": "host.messaging.mail_lines.MOST_REQUESTS",
    "A log that is attached as it is": "mail.extras.LARGEST_PLAIN_LOG",
    "The files in a mail": "mail.extras.MOST_ENCLOSED",
    "Lists in a mail": "host.commands.account_lines.MOST_GAMES_LISTED mail.extras._MOST_FILES_LISTED",
    "A mail": "mail.reading.MAX_BYTES",
    "Its text outside quotations": "mail.reading.selection.MAX_OWN_LINES mail.reading.selection.MAX_OWN_TEXT",
    "Its text with quotations": "mail.reading.rows.MAX_ROWS mail.reading.rows.MAX_TEXT",
    "Its structure": "mail.reading.mime.MAX_PARTS mail.reading.mime._MAX_DEPTH mail.reading.mime._MAX_HEAD",
    "Answers to one sender's mail that adds nothing to a log": "host.commands.inbox.IDLE_ANSWERS_AN_HOUR",
    "Lines in a mail about an account": "host.commands.account_inbox.MOST_ACCOUNT_LINES",
    "Mails about an account that are answered": (
        "host.accounts.limits.ACCOUNT_ANSWERS host.accounts.limits.ACCOUNT_MENUS"
    ),
    "Further mails that `mail account`, `game ID` and `tournament logs ID` bring": "host.accounts.limits.FURTHER_MAILS",
    "The token of a mail about an account": "host.messaging.tokens.ACCOUNT_TOKEN_LIFETIME",
    "Questions about unknown addresses, for a seat": "host.accounts.contacts.CONFIRMATIONS_A_DAY",
    "A conversation with an SMTP or IMAP server": (
        "mail.time_limit.CONVERSATION_SECONDS mail.time_limit.SILENCE_SECONDS"
    ),
    "The same, to finish the mail in hand": "mail.time_limit.EXTENDED_SECONDS",
    "A [command for an OAuth token](oauth.md#a-token-from-a-command)": (
        "mail.token_command.COMMAND_SECONDS mail.token_command.LONGEST_TOKEN"
    ),
    "Silence from Microsoft's sign-in service": "mail.microsoft.REQUEST_SECONDS",
    "Mail sent through a known provider": "host.messaging.sending_quota.SHARE_OF_QUOTA",
    "An [attachment](attachments.md)": (
        "host.uploads.attachments.LARGEST_ATTACHMENT host.uploads.attachments.LONGEST_FILE_NAME"
    ),
    "An attached picture": "host.uploads.photographs.MOST_DECODED_PIXELS",
    "Attachments": (
        "host.uploads.attachments.MOST_ATTACHMENTS_AT_ONCE web.attachments.MOST_SENT_AT_ONCE "
        "host.uploads.attachments.MOST_ATTACHMENTS"
    ),
    "A file whose order has not been played": "host.uploads.attachments.SENT_FILE_KEPT",
    "A data file, or `pbem.toml`": "engine.tomlfile.MAX_BYTES engine.tomlfile.MAX_TABLES",
    "Brackets open at once, and parts of a dotted key, in such a file": "engine.tomlfile.MAX_DEPTH",
    "A number or a bare key in such a file": "engine.tomlfile.MAX_WORD",
    "A text in a data file": "engine.datafiles.MAX_TEXT",
    "Entries in all the lists of a data file": "engine.datafiles.MAX_ENTRIES",
    "A log for `pbem verify` or `pbem replay`": "audit.reader.MAX_FILE",
    "A setting": "host.settings.MAX_SETTING",
    "A server, user name or password given to set-up": "setup.answers.LONGEST_ANSWER",
    "A site's daily backups": "host.maintenance.daily_backups.BACKUPS_KEPT",
    "`pbem.log`, when pbem starts at login": "cli.at_login.LARGEST_LOG",
    "A file of mail for `pbem verify --receipts`": "cli.verify._MAX_MAILBOX",
    "A picture to read": "boxes.pictures.MOST_PICTURE_PIXELS engine.box_fields.MOST_PIXELS",
    "An SVG": "boxes.svg.MOST_SVG_BYTES boxes.svg.MOST_SVG_NESTING",
    "The XML of an SVG or a VASSAL module": "boxes.xml_files.MOST_XML_ELEMENTS boxes.xml_files.MOST_XML_DEPTH",
    "A VASSAL module's files": (
        "boxes.vassal.archive.MOST_ENTRIES boxes.vassal.archive.MOST_FILE_BYTES "
        "boxes.vassal.archive.MOST_UNPACKED boxes.vassal.images.MOST_DRAWN_PIXELS"
    ),
    "Its pieces": (
        "boxes.vassal.importer.MOST_SLOTS boxes.vassal.traits.MOST_TRAITS "
        "boxes.vassal.traits.MOST_TRAITS_IN_ALL boxes.vassal.traits.MOST_PROTOTYPE_DEPTH"
    ),
    "Their layers": "boxes.vassal.catalogue.MOST_LAYER_SPRITES boxes.vassal.looks.MOST_SPRITES",
    "A VASSAL saved game or log": (
        "boxes.vassal.saves.MOST_SAVED_PIECES boxes.vassal.saves.MOST_SAVED_COMMANDS "
        "boxes.vassal.sequences.LONGEST_COMMAND"
    ),
    "A request or an answer": "notary.protocol.MAX_MESSAGE",
    "New games": "notary.ledger.GAMES_AN_HOUR",
    "Sides in a game": "notary.protocol.MAX_SIDES",
    "Its name": "notary.protocol.MAX_NAME",
    "Games that one notary dials out for": "notary.polls.MOST_INVITATIONS",
    "New games from one host that it dials": "notary.ledger.DIALLED_GAMES_AN_HOUR",
    "A site's answer to its poll": "notary.polls.MAX_POLL_ANSWER notary.polls.MOST_REQUESTS",
    "Orders that wait for dial-out notaries at once": "host.creation.relay.MOST_WAITING",
    "Its list, for `pbem verify`": "audit.notary_lists.MAX_LIST",
}
"""For each row, the constants in `pbem` that its figures come from, in order."""
UNITS = {" KB": 2**10, " MB": 2**20, "%": 0.01, "": 1}
SPANS = {timedelta(hours=1): "an hour", timedelta(days=1): "a day"}


def table():
    manual = (Path(__file__).parents[1] / "docs/limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| (.+?) \| (.+?) \| .+ \|$", manual.partition("\n#")[0])
    return dict(rows[2:])


def test_every_row_is_checked():
    assert list(table()) == list(CONSTANTS)


@pytest.mark.parametrize("row", CONSTANTS)
def test_a_row_has_the_codes_figures(row):
    stated, expected = table()[row], []
    for name in CONSTANTS[row].split():
        value = pkgutil.resolve_name(f"pbem.{name}")
        if isinstance(value, dict):
            expected += value.values()
            continue
        if isinstance(value, Limit):
            assert SPANS[value.span] in stated
            value = value.most
        expected.append(value.days or value / timedelta(minutes=1) if isinstance(value, timedelta) else value)
    figures = re.findall(r"(\d+(?:,\d{3})*)( KB| MB|%|)", stated)
    assert [int(digits.replace(",", "")) * UNITS[unit] for digits, unit in figures] == pytest.approx(expected)
