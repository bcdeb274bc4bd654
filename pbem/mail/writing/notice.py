"""The mails of a game: the invitation, the turn notice, the answer to orders and the ending."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse

from pbem.engine.blocks import Grid, HexMap, Notes, tracks_in
from pbem.engine.contract import UMPIRE, Offer
from pbem.engine.forms import form_of
from pbem.engine.play.report import ReportLine
from pbem.engine.play.seat_view import SeatView
from pbem.engine.registry import named
from pbem.host import (
    CLOCK,
    HANDOVER,
    INVITATION,
    MAIL_ORDERS,
    MORE_ORDERS,
    NEW_REVISION,
    RATED,
    REMINDER,
    WHAT_STAYS,
    MailAnswer,
    Notice,
    clock_lines,
    how_to_offer,
    notary_lines,
    origin_lines,
    pending_lines,
    provisional_text,
    restored_lead,
    seat_name,
    terms_text,
)
from pbem.mail.writing import own_notary, position
from pbem.mail.writing.attached import attached_files
from pbem.mail.writing.board import boards_in
from pbem.mail.writing.examples import MOST_EXAMPLES, MOST_EXAMPLES_IN_STATUS, example_lines, for_a_board, varied
from pbem.mail.writing.order_list import host_warning, logged_orders
from pbem.mail.writing.outcome import held_lead, outcome
from pbem.mail.writing.parts import Bullets, Heading, MailContent, OrderLines, Part, Prose, Verbatim, link
from pbem.mail.writing.plan import plan_answer, plan_lead, plan_news
from pbem.mail.writing.preview import preview_lead, preview_parts, shaded_maps
from pbem.render.previews import is_illustration
from pbem.render.text import is_reference, result_text, result_with_scores
from pbem.words import counted

_HOW = (
    'Reply with your orders, one on each line. A line that starts with "try" is skipped if it is not legal. '
    "For example (without the bar):"
)
_MORE = 'Send "status" for the whole position and more examples, or "help" for the orders and rules.'
_AFTERWARDS = (
    'To play again, send "rematch" or "rematch swapped". To look back, send "mail report", or "mail position" and an '
    'event\'s number. To play on from there, send "offer fork" and that number.'
)
_OWN_DRAW = 'Your offer of a draw stands. To withdraw it, send "decline draw".'
_CADENCES = {
    "immediate": 'You get a mail whenever you are due. For fewer, send "mail daily" or "mail none".',
    "daily": 'You get your turn notices in one mail a day. To change that, send "mail immediate" or "mail none".',
    "none": 'You get no mail when you are due. To change that, send "mail immediate" or "mail daily".',
}


def write_notice(notice: Notice, *, pictures: bool) -> MailContent:
    if notice.kind == MORE_ORDERS:
        body = logged_orders(notice.logged, notice.seat_view.game)
    elif notice.kind == NEW_REVISION:
        body = _new_revision(notice)
    else:
        body = _invitation(notice) if notice.kind == INVITATION else _turn_notice(notice, pictures)
    subject = ("Re: " if notice.answered else "") + subject_of(notice)
    origin = map(Prose, origin_lines(notice.seat_view))
    lead = " ".join(filter(None, (host_warning(notice.logged), _lead(notice), *_turn_and_phase(notice.seat_view))))
    return MailContent(subject, lead, (*origin, *body, *_footer(notice)))


def subject_of(notice: Notice) -> str:
    """The subject of all a seat's mails in a game. Some programs would begin a new thread at a new subject."""
    view = notice.seat_view
    what = f"fork of {view.parent.game}" if view.parent and not view.upgraded else "game"
    return f"[{notice.title} {view.game}] Your {what}" + f" ({notice.seat})" * (not provisional_text(view))


def digest_entry(notice: Notice) -> Iterator[Part]:
    """A game's entry at the head of a digest."""
    yield from map(Prose, (*origin_lines(notice.seat_view), *_turn_and_phase(notice.seat_view)))
    yield from _prompts(notice)


def _turn_and_phase(view: SeatView) -> list[str]:
    """The turn and phase, in a game that has a track for them."""
    turns = (track for track in tracks_in(view.blocks) if track.label == "Turn" and view.status == "playing")
    return [f"Turn {turn.value} ({turn.note})." if turn.note else f"Turn {turn.value}." for turn in turns][:1]


def _lead(notice: Notice) -> str:
    """The mail's first sentence, which says why it was sent."""
    view, title = notice.seat_view, notice.title
    if notice.kind == MORE_ORDERS:
        return f"The list of the orders logged for your seat in {title} goes on here."
    if lead := restored_lead(view, title, invited=notice.kind == INVITATION):
        return lead
    if notice.kind == INVITATION and view.parent and view.parent.replaced:
        return f"Your game of {title} goes on as a fork, as agreed. Every player joins it with a new phrase."
    if notice.kind == NEW_REVISION:
        return f"There is a newer revision of the rules of {title}. Your game changes to it only if every side agrees."
    if view.result and view.result.upgrade:
        return f"Your game of {title} has been upgraded, as agreed. To play on, reply to any of its mails."
    if view.replaced_by:
        return f"Your game of {title} goes on as a fork, as agreed. Another mail asks you to join it."
    if notice.kind == INVITATION and provisional_text(view):
        return f"You are invited to a game of {title}. {notice.news}".rstrip()
    if notice.kind == INVITATION:
        name = named(notice.seat, view.module)
        return f"You are invited to play the {name} seat in a game of {title}. {notice.news}".rstrip()
    if view.result:
        return f"{notice.news} Your game of {title} is over. {result_text(view.result, view.module)}".lstrip()
    if notice.kind == REMINDER:
        return f"A reminder: it is still your turn in {title}."
    if notice.news:
        return notice.news + " It is your turn." * _is_due(view)
    if not notice.answered:
        planned = notice.plan is not None and not _is_due(view)
        waiting = f"Nothing is asked of you now in {title}." if planned else f"It is your turn in {title}."
        return plan_lead(notice.plan) + waiting
    if notice.answered.preview:
        return preview_lead(notice.answered.preview, waits=notice.answered.held is not None)
    count = len(notice.answered.accepted)
    accepted = f"{count or 'No'} line{'s were' if count > 1 else ' was'} accepted"
    refused = notice.answered.refused
    counts = f"{accepted}{', and one was refused' if refused and refused.line else ''}. " if count or refused else ""
    if notice.answered.held:
        return counts + held_lead(notice.answered.held)
    counts += plan_lead(notice.plan)
    return counts + ("It is your turn." if _is_due(view) else "Nothing is asked of you now.")


def _is_due(view: SeatView) -> bool:
    return any(due.seat == view.seat for due in view.due)


def _is_over(view: SeatView) -> bool:
    return view.result is not None and not view.result.upgrade


def _questions(notice: Notice) -> set[str]:
    """Those that the mail answers."""
    return {answer.line for answer in notice.answered.answers} if notice.answered else set()


def _invitation(notice: Notice) -> Iterator[Part]:
    view = notice.seat_view
    yield from own_notary.advice(notice)
    if provisional := provisional_text(view):
        yield Prose(provisional)
    if notice.resigned:
        yield Prose("Your side is out of the game, so nothing is asked of you. You can watch.")
    elif view.players[notice.seat]:
        yield Prose("You have joined already. You will get a mail when it is your turn.")
    else:
        if view.rated:
            yield Prose(RATED)
        aim = "To play with no notary" if notice.notary_command and not view.notary else "To accept"
        yield Prose(f'{aim}, reply with one line: the word "join" and then a phrase of your own.', "asked")
        yield from _deadline(notice)
        yield OrderLines.of("join any words that nobody could guess")
        yield Prose("The players' phrases are mixed into every die. You can play the whole game by replying to mails.")
        if not (view.restored or (view.parent and view.parent.replaced)):
            yield Prose('If you do not want to play, reply "decline game".')
    yield from link("Or use your seat on the site", notice.url())
    yield from chat(notice)
    yield Heading("The game")
    yield Prose(notice.module.about)
    yield Prose('Send "help" for the orders and the rules in brief.')
    if view.status == "joining":
        yield from position.block_parts((block for block in view.blocks if not is_reference(block)), view.side)
    yield from logged_orders(notice.logged, view.game)


def _new_revision(notice: Notice) -> Iterator[Part]:
    yield from _revision_changes(notice)
    yield Heading("How the game stands")
    yield from _prompts(notice)
    yield from chat(notice)
    yield from link("Open the game on the site", notice.url())
    yield from logged_orders(notice.logged, notice.seat_view.game)


def _turn_notice(notice: Notice, pictures: bool) -> Iterator[Part]:
    """The body of a turn notice or an answer: what one decision needs, on a phone. `status` brings the rest."""
    view, answered = notice.seat_view, notice.answered
    shows_position = view.status != "joining" and (_is_due(view) or _is_over(view))
    asked, wanted = _questions(notice), _report_to_tell(notice, shows_position)
    news = position.latest(wanted)
    if answered and answered.preview:
        shows_position = False  # so that no picture of the real one stands beside the preview's
        yield from preview_parts(notice, answered.preview, pictures=pictures)
    if by_host := host_warning(notice.logged):
        yield from logged_orders(notice.logged, view.game)
    if answered:
        last = max((line.seq for line in answered.results if not line.heading), default=answered.since)
        yield from outcome(answered)
        yield from position.report("What had happened before", [x for x in news if x.seq <= answered.since])
        yield from position.report("What came of it", [x for x in news if answered.since < x.seq <= last])
        yield from position.report("What has happened since", [x for x in news if x.seq > last])
        yield from position.full_report_link(notice, wanted, news)
        yield from _answers(notice, answered, pictures)
        yield from plan_news(notice.plan, answered)
        yield Heading("What is asked now")
    yield from _prompts(notice)
    yield from own_notary.advice(notice)
    yield from chat(notice)
    if not answered:
        yield from plan_news(notice.plan, None)
        yield from position.report("What happened", news)
        yield from position.full_report_link(notice, wanted, news)
    yield from attached_files(notice, pictures=pictures)
    examples = (for_a_board if boards_in(view.blocks) else varied)(notice.examples, MOST_EXAMPLES)
    if "status" in asked:
        examples = varied(list(dict.fromkeys((*notice.examples, *view.offers))), MOST_EXAMPLES_IN_STATUS)
    elif shows_position:
        if pictures and not any(line.partition(" ")[0] == "map" for line in asked):
            yield from (
                position.whole_maps(view.blocks, notice)
                if view.result
                else position.cropped_maps(notice, news, examples)
            )
        yield from position.urgent_blocks(view)
    yield from _examples(view, () if answered and answered.preview else examples)
    yield from _revision_changes(notice, asked="status" in asked)
    if shows_position and "status" not in asked:
        yield from position.summary(view, news)
        yield Prose(_MORE if examples else 'Send "status" for the whole position.')
    if _is_over(view) and not view.replaced_by:
        yield Prose(_AFTERWARDS)
    yield from link(
        "See the final position and the log" if _is_over(view) else "Open the game on the site", notice.url()
    )
    if not by_host:
        yield from logged_orders(notice.logged, view.game)


def _report_to_tell(notice: Notice, shows_position: bool) -> list[ReportLine]:
    """The report's lines for a mail: in a turn notice all since the seat last acted, else those not yet mailed."""
    if shows_position and not notice.answered:
        return list(notice.seat_view.report)
    told = min(notice.mailed_to, notice.answered.since) if notice.answered else notice.mailed_to
    return [line for line in notice.seat_view.report if line.seq > told and line.text not in notice.news]


def _answers(notice: Notice, answered: MailAnswer, pictures: bool) -> Iterator[Part]:
    """The answers to questions. `status` also brings all that a notice leaves out, and `help` the rules in brief."""
    view = notice.seat_view
    for answer in answered.answers:
        blocks = list(answer.blocks)
        if answer.line == "status":
            blocks = sorted(filterfalse(is_reference, view.blocks), key=lambda block: isinstance(block, HexMap))
        elif answer.line == "help":
            usages = tuple((form.usage, form.help) for form in map(form_of, MAIL_ORDERS))
            blocks.append(Grid("Lines that only mail has", ("Line", "What it does"), usages))
            rules = (block for block in (*notice.briefing, *view.blocks) if isinstance(block, Notes))
            blocks += dict.fromkeys(filter(is_reference, rules))
        elif answer.line == "log" and view.report_omitted:
            blocks += [Notes("Earlier lines", ('For the whole report, send "mail report".',))]
        elif answer.line == "map" and "status" in _questions(notice):
            continue
        elif answer.line == "plan":
            yield from plan_answer(blocks, notice.plan)
            continue
        yield Heading(f'You asked "{answer.line}"')
        yield from shaded_maps(blocks, view.side) if pictures else ()
        blocks = list(filterfalse(is_illustration, blocks))
        yield from position.whole_maps(blocks, notice) if pictures else ()
        yield from position.block_parts(blocks, view.side)


def _prompts(notice: Notice) -> Iterator[Part]:
    view = notice.seat_view
    if view.result:
        yield Prose(result_with_scores(view.result, view.module), "asked")
        return
    yield from (Prose(due.prompt, "asked") for due in view.due if due.seat == view.seat)
    yield from _deadline(notice)
    own = [due.prompt for due in view.due if due.seat == view.seat]
    for due in view.due:
        if due.seat != view.seat:
            yield Prose(
                f"Waiting for {seat_name(view, due.seat)}" + (" too." if due.prompt in own else f". {due.prompt}")
            )
    if not view.due:
        yield Prose("The game is waiting for its dice.")
    yield from (Prose(line) for line in pending_lines(view) if line != notice.news)
    for side in view.draw_offers:
        offer = f"The {named(side, view.module)} side offers a draw."
        how = "" if view.side == UMPIRE or notice.resigned else ' Send "accept draw" or "decline draw".'
        yield Prose(_OWN_DRAW if side == view.side else offer + how)


def _deadline(notice: Notice) -> tuple[Part, ...]:
    """The deadline, which follows the prompt in every mail that has one. Empty in a game without a clock."""
    lines = list(clock_lines(notice.seat_view, notice.zone))
    if notice.clock and (notice.kind == HANDOVER or notice.seat_view.status == "joining"):
        lines.append(terms_text(notice.clock))
    return (Prose(" ".join(lines)),) if lines else ()


def chat(notice: Notice) -> Iterator[Part]:
    if notice.chat:
        yield Heading("Messages")
        yield Bullets(tuple(f"{line.speaker(notice.seat_view)}: {line.text}" for line in notice.chat))
    if notice.chat_waiting:
        yield Prose(
            f'{counted(notice.chat_waiting, "more message")} will come in your next mails. "status" brings one.'
        )
        yield from link("The whole chat", notice.url("?page=chat"), 'For the whole chat, send "mail chat".')


def _examples(view: SeatView, examples: Sequence[Offer]) -> Iterator[Part]:
    if not examples:
        return
    yield Heading("Your orders")
    yield Prose(_HOW)
    yield example_lines(examples)
    if view.undo:
        yield Prose(f'You can still take back "{view.undo}" by sending "undo".')


def _footer(notice: Notice) -> Iterator[Part]:
    view = notice.seat_view
    in_full = notice.kind in (INVITATION, HANDOVER) or bool(_questions(notice) & {"status", "help"})
    yield Heading("Receipt")
    if notice.kind == INVITATION:
        proof = "The signed line below proves later that the server locked in its share of the dice before your phrase."
    else:
        proof = "The signed line below proves later that the game was not rewritten."
    yield Prose(f"Keep this mail, and do not forward it: whoever has it can play your seat. {proof}", "small")
    yield Verbatim(notice.receipt)
    yield from (Prose(line, "small") for line in notary_lines(view, with_url=notice.link is not None))
    if _is_over(view):
        yield Prose('For the log at any time, send "mail log". For a new game, send "mail account".', "small")
        return
    if in_full:
        yield Prose('At any time you can send "status", "map", "log", "help", or "say" and a message.', "small")
        yield Prose('To try orders without playing them, write "preview" on the line above them.', "small")
        yield Prose('To have your next turn played while you are away, send "help plan".', "small")
        yield Prose('To list your games or start another, send "mail account".', "small")
    if in_full or notice.kind == REMINDER:
        yield Prose(_CADENCES[notice.cadence], "small")
    if notice.clock and not notice.resigned and (in_full or notice.kind in (REMINDER, CLOCK)):
        zone = ' For times in your own zone, send "timezone" and its name, such as Europe/London.'
        yield Prose(
            'To stop the clock, send "holiday" and a number of days, or "pause".' + zone * (notice.zone == "UTC"),
            "small",
        )
    if notice.kind == REMINDER:
        yield Prose('For no more reminders, send "reminders 0".', "small")


def _revision_changes(notice: Notice, *, asked: bool = False) -> Iterator[Part]:
    """Lists the changes: when the revision is announced, after each offer of it, in news of a seat, or if `asked`."""
    view = notice.seat_view
    if not (upgrade := view.upgrade):
        return
    newly_offered = upgrade.offered_at is not None and upgrade.offered_at > notice.mailed_to
    if not (asked or newly_offered or notice.kind in (NEW_REVISION, HANDOVER)):
        return
    yield Heading(f"What revision {upgrade.revision} of the rules changes")
    yield Bullets(upgrade.changes) if upgrade.changes else Prose("The game's author has listed no changes.")
    yield Prose(WHAT_STAYS)
    if how := how_to_offer(view):
        yield Prose(how, "asked" if notice.kind == NEW_REVISION else "plain")
