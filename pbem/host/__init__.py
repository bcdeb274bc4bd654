"""What a server does: create games, take orders, keep time and queue mail. It owns the transactions.

This module is the host's front: `Host`, and the types, limits and text functions that go with it. The doors
(`pbem.web`, `pbem.mail` and `pbem.cli`) import nothing else from this package. Its errors are in `pbem.errors`.
"""

from pbem.host.accounts.accounts import Account
from pbem.host.accounts.sent_forms import NoOutcome, SentForm
from pbem.host.club.challenge_list import CHALLENGES_ON_A_PAGE, Challenge
from pbem.host.club.challenges import LONGEST_CHALLENGE_NOTE
from pbem.host.club.tournaments.catalogue import ListedTournament
from pbem.host.club.tournaments.regulations import SEEDINGS, TOURNAMENT_CLOCK, describe_regulations
from pbem.host.club.tournaments.tournament import Tournament
from pbem.host.commands.rematches import can_swap, rematch_holders, rematch_obstacle
from pbem.host.commands.seating import LONGEST_NOTES
from pbem.host.creation.clock_choice import CLOCK_FIELDS, clock_from
from pbem.host.creation.setup import box_options, expect_fair_seating
from pbem.host.creation.terms import RATED, TERMS_FIELDS, Terms, describe_terms, is_public
from pbem.host.files import write_private
from pbem.host.keyring import new_token
from pbem.host.maintenance.backups import back_up, restore
from pbem.host.maintenance.daily_backups import BACKUPS_KEPT
from pbem.host.maintenance.health import Job, Stopping
from pbem.host.maintenance.migration import to_postgresql
from pbem.host.maintenance.read_only import for_reading
from pbem.host.messaging.bookmarks import Bookmark, Bookmarks
from pbem.host.messaging.logged_orders import OrderList
from pbem.host.messaging.mail_lines import (
    CADENCE_TOLD,
    MAIL_ORDERS,
    WantChat,
    WantFile,
    WantFiles,
    WantLog,
    WantNotes,
    WantPosition,
    WantReport,
    WantTurn,
    WantVerifier,
    read_mail_line,
)
from pbem.host.messaging.notices import (
    AccountMail,
    Confirmation,
    Digest,
    Farewell,
    HeldOrders,
    MailAnswer,
    Notice,
    OutgoingMail,
    SingleMail,
)
from pbem.host.messaging.tokens import message_id, reply_address, tokens_in, unsubscribing, without_tokens
from pbem.host.model.addresses import expect_address, mailbox, read_address
from pbem.host.model.mail_kinds import (
    CLOCK,
    CLOSED,
    ENDED,
    HANDOVER,
    INVITATION,
    MORE_ORDERS,
    MOVED,
    NEW_ADDRESS,
    NEW_REVISION,
    REMINDER,
    SIGN_IN,
)
from pbem.host.model.providers import PROVIDERS, Provider, provider_of, provider_sending_by
from pbem.host.model.records import (
    BOT,
    HOST,
    INVITED,
    Cadence,
    ChatLine,
    Disposition,
    GameInfo,
    IncomingMail,
    SeatRef,
    seat_name,
)
from pbem.host.model.results import Reply
from pbem.host.queries.page_hints import check_picks
from pbem.host.queries.timeline import Moment, Stride, Timeline, scenes
from pbem.host.seats.chat import LINES_SHOWN
from pbem.host.seats.notes import cleaned_notes, notes_version
from pbem.host.seats.player_names import UNNAMED
from pbem.host.seats.sketches import LONGEST_SKETCH_NAME, MOST_MARKS, read_sketch
from pbem.host.service import Host
from pbem.host.setting_values import NO_SITE, Imap, Smtp, is_local
from pbem.host.settings import Changes, Settings, data_folder, from_environment, load_settings, usual_data_folder
from pbem.host.settings_file import SettingsWatch, announce_settings, save_settings
from pbem.host.timekeeping.hours import MOST_REMINDERS, Hours, hours_text, minute_text, read_quiet, read_reminders
from pbem.host.timekeeping.zones import read_zone, zones
from pbem.host.uploads.attachments import (
    LARGEST_ATTACHMENT,
    MOST_ATTACHMENTS_AT_ONCE,
    TOO_LARGE_TO_ATTACH,
    attaching,
    picture_type,
)
from pbem.host.uploads.box_builder import ImportProgress
from pbem.host.uploads.box_imports import LARGEST_UPLOAD, TOO_LARGE_TO_IMPORT, Upload
from pbem.host.uploads.boxes import SAMPLE, SAMPLE_TITLE, BoxChoice, piece_count
from pbem.host.uploads.drafts import LARGEST_DRAFT_UPLOAD, DraftChanges
from pbem.host.uploads.file_store import MB
from pbem.host.wording.clocks import TIMEOUTS, clock_lines, terms_text
from pbem.host.wording.origins import (
    notary_lines,
    origin_lines,
    pending_lines,
    restore_advice,
    restore_notice,
    restored_lead,
)
from pbem.host.wording.sides import own_side_text, provisional_text
from pbem.host.wording.upgrades import WHAT_STAYS, change_lines, how_to_offer
from pbem.store.members import Member
