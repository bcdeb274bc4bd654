"""Answers a question, such as `help` or `status`, from what the seat knows."""

from pbem.engine.blocks import Block, Grid, HexMap, Notes, Tracks
from pbem.engine.errors import OutOfTurn
from pbem.engine.language import builtin_orders as builtin
from pbem.engine.orders import Question
from pbem.engine.play.facts import SeatFacts
from pbem.engine.play.match import Match
from pbem.engine.play.seat_view import omitted_text, recent_report, view_of
from pbem.engine.play.surprises import CAUSES

_PLAN_HELP = (
    'Write "plan" on a line, and below it the orders for the next time that the game comes to you. They are kept in '
    "private, and played then. This can stand at the foot of the message that ends your turn.",
    'Each further "plan" line begins another step. A new plan replaces the old one.',
    'A step can hold "if", "else", "try" and "say". A surprise stops the plan, and you are asked.',
)
_PLAN_LINES = (
    ("plan", "Begin a step. Its first order shows which decision it is for."),
    ("plan for DECISION [in turn N]", 'Name the decision. For the turn, "next turn" and "any turn" do too.'),
    ("plan add [for DECISION]", "Begin a step after those that you have filed."),
    ("plan despite WORDS", 'Go on despite these things, or "all", or "nothing".'),
    ("plan show", "Show the plan."),
    ("plan drop N, plan swap N M", "Take a step out, or exchange two."),
    ("plan pause, plan resume", "Stop it, or go on from the position as it is now."),
    ("plan clear", "Throw it away."),
)


def answer_question(match: Match, seat: str, question: Question) -> tuple[Block, ...]:
    """The engine answers those that every game has, and the rules answer the rest."""
    if isinstance(question, builtin.Help):
        if question.verb in ("if", "else", "plan") and question.verb not in match.rules.grammar.verbs:
            return _plan_help(match, seat) if question.verb == "plan" else SeatFacts(match, seat).help()
        verbs = [question.verb] if question.verb else sorted(match.grammar.verbs)
        forms = [form for verb in verbs for form in match.grammar.forms(verb)]
        rows = tuple((f.usage, f.help) for f in forms if question.verb or f.type not in match.rules.unused_orders)
        return (Grid("Orders", ("Order", "What it does"), rows),)
    if isinstance(question, builtin.ShowLog):
        report, omitted = recent_report(match, seat)
        earlier = [omitted_text(omitted)] if omitted else []
        return (Notes("Report", (*earlier, *(line.text for line in report))),)
    view = view_of(match, seat)
    if isinstance(question, builtin.ShowStatus):
        named = match.rules.named
        asked = tuple(p.text if p.seat == seat else f"{named(p.seat)}: {p.public}" for p in match.due)
        tracks = (block for block in view.blocks if isinstance(block, Tracks))
        return (
            *tracks,
            Notes("Waiting for", asked or ("Nobody: the game is over." if match.ended else "The dice.",)),
        )
    if match.state is None:
        raise OutOfTurn("The game has not started yet.")
    if isinstance(question, builtin.ShowMap):
        return tuple(block for block in view.blocks if isinstance(block, HexMap))
    return tuple(match.rules.answer(view, question))


def _plan_help(match: Match, seat: str) -> tuple[Block, ...]:
    decisions = tuple((kind.name, kind.help) for kind in match.rules.decision_kinds(seat))
    return (
        Notes("Plans", _PLAN_HELP),
        Grid("Lines for plans", ("Line", "What it does"), _PLAN_LINES),
        Grid("Decisions", ("Name", "The step is for"), decisions),
        Grid("What stops a plan", ("Word", "Meaning"), tuple(CAUSES.items())),
    )
