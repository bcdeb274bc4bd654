"""`Host`: builds the host's parts, giving each what it uses, and offers them to the doors."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial

from pbem.audit.reader import Progress
from pbem.engine import registry
from pbem.engine.box import BoxData
from pbem.engine.contract import Luck, Module
from pbem.engine.grammar import Grammar
from pbem.engine.play.plans import with_earlier
from pbem.engine.play.seat_view import SeatView
from pbem.errors import HostError, Unavailable
from pbem.host.access import Access
from pbem.host.accounts.accounts import Accounts
from pbem.host.accounts.contacts import Contacts
from pbem.host.accounts.sent_forms import SentForms
from pbem.host.accounts.sign_ins import SignIns
from pbem.host.club.challenge_lines import ChallengeLines
from pbem.host.club.challenge_list import ChallengeList
from pbem.host.club.challenge_mail import ChallengeMail
from pbem.host.club.challenge_upkeep import ChallengeUpkeep
from pbem.host.club.challenges import Challenges
from pbem.host.club.members import Members
from pbem.host.club.old_results import OldResults
from pbem.host.club.profiles import Profiles
from pbem.host.club.ratings import Ratings
from pbem.host.club.record_lines import RecordLines
from pbem.host.club.statistics import Statistics
from pbem.host.club.tournaments.catalogue import TournamentCatalogue
from pbem.host.club.tournaments.commands import TournamentCommands
from pbem.host.club.tournaments.lines import TournamentLines
from pbem.host.club.tournaments.upkeep import TournamentUpkeep
from pbem.host.commands import outages
from pbem.host.commands.account_inbox import AccountInbox, AccountLines
from pbem.host.commands.account_lines import AccountCommands
from pbem.host.commands.bots import Bots
from pbem.host.commands.clocks import Clocks
from pbem.host.commands.dial_outs import DialOuts
from pbem.host.commands.direct_message import DirectMessage
from pbem.host.commands.games_by_mail import GamesByMail
from pbem.host.commands.handler import CommandHandler
from pbem.host.commands.idempotency import Key
from pbem.host.commands.imports import Imports
from pbem.host.commands.inbox import Inbox
from pbem.host.commands.new_games import NewGames
from pbem.host.commands.plans import Plans
from pbem.host.commands.rematches import Rematches
from pbem.host.commands.revision_notices import announce_revisions
from pbem.host.commands.rolls import Rolls
from pbem.host.commands.seat_lines import SeatLines
from pbem.host.commands.seating import SeatService
from pbem.host.commands.submit import SubmitService
from pbem.host.commands.webhook_lines import webhook_lines
from pbem.host.creation.factory import GameFactory
from pbem.host.creation.fork_identities import ForkIdentities
from pbem.host.creation.notaries import Notaries
from pbem.host.creation.relay import Relay
from pbem.host.creation.terms import read_terms
from pbem.host.maintenance.checking import CheckReport, check_games
from pbem.host.maintenance.daily_backups import DailyBackups
from pbem.host.maintenance.health import Heartbeat, stalled
from pbem.host.maintenance.pruning import prune
from pbem.host.maintenance.restored_games import RestoredGames
from pbem.host.maintenance.setup_reports import SetupReports
from pbem.host.messaging.bookmarks import Bookmarks
from pbem.host.messaging.login_pauses import LoginPause
from pbem.host.messaging.mail_builder import MailBuilder
from pbem.host.messaging.mail_queue import mail_queue
from pbem.host.messaging.outbox import Outbox
from pbem.host.messaging.sending_quota import SendingQuota
from pbem.host.model.records import ChatLine, MailQueue, Via
from pbem.host.model.results import Reply
from pbem.host.queries.audits import Audits
from pbem.host.queries.catalogue import Catalogue
from pbem.host.queries.history import History
from pbem.host.queries.page_hints import PageHints, hints_for
from pbem.host.reactions.recorder import Recorder, all_reactions
from pbem.host.repository.build import fingerprint
from pbem.host.repository.game_repository import GameRepository, game_id
from pbem.host.repository.loader import GameLoader
from pbem.host.seats.chat import chat_of
from pbem.host.seats.plans import PlanStore
from pbem.host.seats.player_names import player_name
from pbem.host.seats.sketches import Sketches
from pbem.host.settings import Settings
from pbem.host.timekeeping.steady_clock import SteadyClock
from pbem.host.uploads.attachments import Attachments
from pbem.host.uploads.box_builder import BoxBuilder
from pbem.host.uploads.box_imports import BoxImports
from pbem.host.uploads.boxes import Boxes
from pbem.host.uploads.drafts import Drafts
from pbem.host.uploads.file_store import MB, FileStore
from pbem.host.uploads.pictures import Pictures
from pbem.host.webhooks.choices import Webhooks
from pbem.host.webhooks.sender import WebhookSender
from pbem.store import games


class Host(Access):
    """Safe to share between threads, and beside other processes on the same database.

    A method that takes a seat trusts its caller: a door first turns a token into one, by `admit` or `seat_for`.
    All of them may raise the errors in `pbem.errors`. `storage` and `repository` are for tests and benchmarks only.
    """

    def __init__(
        self,
        settings: Settings,
        modules: Mapping[str, Module] | None = None,
        clock: Callable[[], datetime] | None = None,
    ) -> None:
        super().__init__(settings)
        self.modules = modules = registry.installed() if modules is None else modules
        self.clock = clock = clock or SteadyClock(lambda: outages.last_run(self.storage))
        self.on_work: Callable[[], None] = lambda: None
        """Called after a commit that left mail to send or a bot to play."""
        storage, keys, reads_mailbox = self.storage, self._keys, settings.imap is not None
        storage.on_work = lambda: self.on_work()

        def public_url() -> str | None:
            return self.public_url

        self._loader = loader = GameLoader(keys, modules, fingerprint(modules.values()))
        self.repository = repository = GameRepository(storage, keys, loader)
        plan_store = PlanStore(keys, clock)
        builder = MailBuilder(settings, keys, loader, plan_store, clock, self._link)
        self.outbox = outbox = Outbox(settings, storage, keys, repository, clock, builder, public_url)

        catalogue = Catalogue(storage, repository, loader, modules)
        self.history = History(storage, loader, modules)
        self.audits = Audits(catalogue, modules)

        self.accounts = Accounts(storage, keys, outbox, clock)
        self.sign_ins = SignIns(storage, keys, outbox, clock, lambda: self.base_url, settings.open_registration)
        self.contacts = Contacts(storage, outbox, keys, clock)
        self.sent_forms = SentForms(storage, keys, clock)

        self.files = FileStore(storage, settings.quota_mb * MB, clock)
        self.attachments = Attachments(storage, repository, self.files, clock)
        self.box_builder = BoxBuilder(storage, self.files, settings.home, clock)
        self.boxes = boxes = Boxes(storage, lambda: self.box_imports.sample())
        self.box_imports: BoxImports = BoxImports(storage, self.files, self.box_builder, boxes, clock)
        self.pictures = Pictures(boxes, self.files)
        self.drafts = Drafts(storage, self.files, boxes, self.box_imports)

        notaries = Notaries(storage, keys, loader, Relay(storage, loader, clock), settings.notary_url)
        fork_identities = ForkIdentities(repository, notaries, clock)
        factory = GameFactory(keys, loader, fork_identities, clock)
        recorder = Recorder(repository, factory, all_reactions(outbox, plan_store), clock)

        self.rolls = rolls = Rolls(storage, repository, recorder, outbox, notaries, clock)
        self._handler = handler = CommandHandler(
            keys, loader, recorder, outbox, fork_identities, plan_store, reads_mailbox, clock
        )
        self._submit_service = SubmitService(storage, keys, repository, fork_identities, rolls)
        self.bots = Bots(storage, repository, self.submit)
        self.clocks = Clocks(storage, repository, loader, recorder, outbox, rolls, reads_mailbox, clock)
        self.seating = SeatService(storage, keys, loader, repository, outbox, recorder, clock)
        new_games = NewGames(
            storage, keys, repository, self.history, modules, notaries, factory, recorder, rolls, public_url
        )
        self.rematches = Rematches(storage, repository, catalogue, new_games, boxes)
        self.plans = Plans(storage, repository, plan_store, handler, outbox, self._submit_service)
        account_lines: AccountLines = {}  # filled in below, by parts that also send mail through the inbox
        self.account_inbox = account_inbox = AccountInbox(storage, outbox, clock, account_lines)
        self.members = members = Members(storage, clock)
        self.old_results = OldResults(storage, repository, loader, clock)
        self.ratings, self.statistics = Ratings(storage), Statistics(storage)
        self.profiles = Profiles(storage, modules, self.ratings)
        record_lines = RecordLines(modules, members, self.ratings, self.statistics, self.profiles)
        self.challenge_list = challenge_list = ChallengeList(storage, modules, self.ratings, clock)
        self.challenge_mail = challenge_mail = ChallengeMail(
            storage, challenge_list, members, SendingQuota.of(settings), account_inbox, clock
        )
        self.challenges = Challenges(
            storage, keys, modules, challenge_list, challenge_mail, members, self.accounts, boxes, new_games, clock
        )
        self.challenge_upkeep = ChallengeUpkeep(
            storage, repository, recorder, self.challenges, challenge_mail, reads_mailbox, clock
        )
        self.tournaments = TournamentCatalogue(storage, keys, catalogue)
        self.organising = TournamentCommands(storage, modules, catalogue, self.ratings, account_inbox, clock)
        self.running_tournaments = TournamentUpkeep(
            storage, repository, catalogue, new_games, self.seating, outbox, account_inbox, reads_mailbox, clock
        )
        games_by_mail = GamesByMail(
            modules,
            repository,
            self.accounts,
            self.seating,
            catalogue,
            boxes,
            self.box_imports,
            new_games,
            self.rematches,
        )
        account_commands = AccountCommands(storage, keys, outbox, self.accounts, self.seating, catalogue, clock)
        self.webhooks = Webhooks(storage, keys, settings.webhook_hosts, clock)
        account_lines |= {
            **games_by_mail.lines(),
            **ChallengeLines(modules, members, boxes, self.challenges, challenge_list, challenge_mail).lines(),
            **TournamentLines(storage, modules, self.organising, self.tournaments, account_inbox, clock).lines(),
            **record_lines.lines(),
            **account_commands.lines(),
            **webhook_lines(self.webhooks),
        }
        self.webhook_sender = WebhookSender(
            storage, keys, repository, settings.webhook_hosts, clock, public_url, account_inbox.send_news
        )
        seat_lines = SeatLines(storage, keys, outbox, self.seating, games_by_mail, account_inbox)
        self.inbox = Inbox(
            storage,
            keys,
            repository,
            outbox,
            self.contacts,
            handler,
            self._submit_service,
            self.plans,
            seat_lines,
            clock,
        )
        self.sketches = Sketches(storage, keys, repository)
        self.imports = Imports(storage, keys, modules, clock)
        self.restored_games = RestoredGames(storage, repository, notaries, factory, recorder, outbox)
        carry_on = self.restored_games.carry_on_with
        self.dial_outs = DialOuts(storage, keys, repository, notaries, factory, recorder, clock, public_url, carry_on)
        self.daily_backups = DailyBackups(settings, storage, keys, clock)
        self.setup_reports = SetupReports(storage)

        # The commands and queries that one part answers by itself.
        self.read_terms = partial(read_terms, boxes)
        self.start = new_games.start
        self.create = new_games.create
        self.fork = new_games.fork
        self.fork_points = new_games.fork_points
        self.import_log = self.imports.add
        self.substitute = self.seating.substitute
        self.sign_in_link = self.sign_ins.for_the_host
        self.game = catalogue.game
        self.games = catalogue.listed
        self.newest_games = catalogue.newest
        self.tree = catalogue.tree
        self.latest = catalogue.latest
        self.lineage = catalogue.lineage
        self.export = catalogue.export
        self.mend_summaries = catalogue.mend
        self.whole_report = self.history.report
        self.announce_revisions = partial(announce_revisions, storage, modules, catalogue, outbox)
        self.heartbeat = partial(Heartbeat, storage, clock)
        self.login_pause = partial(LoginPause, storage, clock)
        self.bookmarks = partial(Bookmarks, storage)

    def submit(
        self,
        game: str,
        seat: str,
        text: str,
        *,
        via: Via,
        stamp: str | None = None,
        key: str | None = None,
        name: str = "",
        as_of: int | None = None,
    ) -> Reply:
        """Plays a message, and answers only once it is on disk.

        A `stamp` that is not the seat's own raises `StaleStamp`. A `key` used before gives the first answer
        again, with today's view, or raises `KeyReused` if the orders differ. `name` is logged by a `join`.
        `as_of` is a seq at which the sender had the seat: if a lot or bids have moved them since, it follows them.
        """
        keyed, name = Key.of(key, text) if key else None, name and player_name(name)
        message = DirectMessage(self._keys, self._handler, self.clock, game, seat, text, via, stamp, keyed, name, as_of)
        if isinstance(answer := self._submit_service.submit(message), HostError):
            raise answer
        result, view = answer
        if self.plans.play_woken(game):
            with suppress(Unavailable):  # the orders stand, so their answer must be given
                view = with_earlier(self.seat_view(game, view.seat), view.report)
        return result.with_view(view)

    def seat_view(self, game: str, seat: str | None, *, as_of: int | None = None) -> SeatView:
        """What a seat sees now. None is a spectator. `as_of` is as for `submit`."""
        with self.repository.reading(game) as live:
            if seat and as_of is not None:
                seat = live.match.seat_since(seat, as_of)
            return live.seat_view(None if seat is None else live.seat(seat))

    def page_hints(self, game: str, seat: str | None, picks: Sequence[str], *, step_only: bool = False) -> PageHints:
        with self.repository.reading(game) as live:
            return hints_for(live, seat, picks, step_only=step_only)

    def box_data(self, game: str) -> BoxData | None:
        """The components and the set-up of the game's board, once it has one. Everybody may know them."""
        with self.repository.reading(game) as live:
            return None if live.match.state is None else live.match.rules.box_in_play(live.match.state)

    def grammar(self, game: str) -> Grammar:
        with self.repository.reading(game) as live:
            return live.match.grammar

    def progress(self, game: str) -> tuple[int, str | None]:
        """The last event's seq, and why dice have not come. Everybody may know both."""
        with self.repository.reading(game) as live:
            return live.match.seq, live.stalled if live.match.status == "rolling" else None

    def chat(self, game: str, start: int | None = None) -> tuple[ChatLine, ...]:
        """A page of `say` lines, oldest first: those after the first `start`, or else the latest. For players only."""
        with self.storage.read() as tx:
            return chat_of(tx, game_id(game), start)

    def chat_length(self, game: str) -> int:
        with self.storage.read() as tx:
            return games.count_chat(tx, game_id(game))

    def luck(self, game: str) -> Sequence[Luck]:
        with self.repository.reading(game) as live:
            return () if live.match.state is None else live.match.rules.luck(live.match.state)

    # For the worker and the host's page

    def mail_queue(self) -> MailQueue:
        with self.storage.read() as tx:
            return mail_queue(tx, self.settings, self.clock())

    def check(self, progress: Progress = lambda done: None) -> CheckReport:
        return check_games(self.storage, self._keys, self.modules, self._loader, progress)

    def prune(self, stopping: Callable[[], bool] = lambda: False) -> None:
        prune(self.storage, self.clock(), stopping)
        self.box_builder.prune()
        self.boxes.prune()
        self.files.prune(stopping)

    def stalled_jobs(self) -> list[str]:
        return stalled(self.storage, self.clock())
