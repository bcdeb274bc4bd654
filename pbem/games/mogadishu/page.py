"""The battle's page, from what the viewer knows."""

from collections.abc import Iterator

from pbem.engine.blocks import Action, Block, Card, Cards, Gauge, Grid, Hand, Notes, Track, Tracks
from pbem.engine.forms import write
from pbem.games.mogadishu import forms, orders, politics, quick_orders, settings, unit_cards, units
from pbem.games.mogadishu.civilians import CiviliansDispersed, CiviliansMove
from pbem.games.mogadishu.data import Data
from pbem.games.mogadishu.helicopters import AntiAir
from pbem.games.mogadishu.sides import NAMES, SNA, US
from pbem.games.mogadishu.state import MOST_MORALE, Crowd, State, Unit
from pbem.games.mogadishu.timing import next_test
from pbem.games.mogadishu.unit_cards import Buttons
from pbem.games.umpire.offers import DISPUTE_FORM
from pbem.games.umpire.settings import AgreedSettings

_COMMONEST = (orders.Fire, orders.Snipe, orders.Hit, orders.React, AntiAir)
"""The orders whose forms open from the top of the page."""
_PRESS = {"absent": "No press.", "present": "The press is here.", "killed": "The press team is dead."}
_PROMPTS = {
    "morale": "Morale test",
    "sniped": "Sniper's hit",
    "melee": "Close combat",
    "specialist": "Sniper's kill",
    "pick": "Sniper's kill",
    "leader": "Leader hit",
}


def blocks(state: State, data: Data, agreed: AgreedSettings, viewer: str | None, buttons: Buttons) -> Iterator[Block]:
    if checks := [Action(write(order), label) for order, label in quick_orders.for_victory(state, data, viewer)]:
        lines = ("The SNA has a political victory, unless points that were just declared are disputed.",)
        actions = (*checks, Action("", "Dispute", DISPUTE_FORM)) if viewer in (US, SNA) else ()
        yield Cards("Victory", (Card("Political victory", "Claimed", "warn", lines, actions=actions),), urgent=True)
    if state.verdict:
        yield Notes("Result", (state.verdict,))
    if state.stage == "battle":
        if not state.kit.over:
            blanks = forms.forms(state, data, agreed, viewer) if viewer in (US, SNA) else []
            openers = tuple(Action("", blank.label, blank.label) for blank in blanks if blank.order in _COMMONEST)
            cards = (*_prompts(state, viewer, buttons), _phase(state, data, viewer, buttons, openers))
            yield Cards("Now", cards, urgent=True)
        yield _tracks(state, data)
    if air := tuple(_air(state, agreed, viewer, buttons)):
        yield Cards("Helicopters", air)
    yield from unit_cards.blocks(state, data, viewer, buttons)
    if crowds := tuple(_crowd(crowd, agreed.clock_face, viewer, buttons) for crowd in state.crowds if crowd.present):
        yield Cards("Civilians", crowds)
    if state.stage == "battle":
        yield Cards("Politics and morale", (_politics(state, data, agreed), _motivation(state, data), _morale(state)))
    if state.ledger:
        rows = tuple((str(score.turn), score.what, f"{score.points:+}") for score in state.ledger)
        yield Grid("Political ledger", ("Turn", "For", "Points"), rows)


def reference(data: Data, agreed: AgreedSettings) -> Iterator[Block]:
    for title, reminders in (("Reminders", data.cards.reminders), ("Weapons", data.cards.weapons)):
        shown = (each for each in reminders if each.edition in ("", agreed[settings.EDITION]))
        yield Cards(title, tuple(Card(each.title, lines=each.lines) for each in shown), reference=True)
    points = data.figures.political
    rows = (
        ("A US soldier killed or critically wounded", points.soldier),
        ("A soft or light US vehicle destroyed", points.soft),
        ("A US soldier captured", points.prisoner),
        ("A civilian killed by the US", points.civilian),
        ("Collateral damage", points.collateral),
        ("A fully armoured US vehicle destroyed", points.armoured),
        ("A helicopter shot down", points.helicopter),
        ("A fire zone breached", points.breach),
    )
    yield Grid("Political points", ("For", "Points"), tuple((what, str(each)) for what, each in rows), reference=True)


def _tracks(state: State, data: Data) -> Tracks:
    return Tracks(
        "The battle",
        (
            Track("Turn", state.turn, f"phase {state.phases}"),
            Track("Motivation", state.motivation, data.figures.motivation[state.motivation - 1]),
            Track("Political", state.political, f"of {data.figures.political.to_win}"),
            Track("Morale", f"US {state.morale[US]}, SNA {state.morale[SNA]}"),
            Track("Pips", f"US {state.pips[US]}, SNA {state.pips[SNA]}"),
        ),
    )


def _prompts(state: State, viewer: str | None, buttons: Buttons) -> Iterator[Card]:
    """A card for each owed answer. A side's morale tests are answered in order, so only its first has buttons."""
    first = next_test(state, viewer)
    for owed in sorted(state.owed, key=lambda owed: owed.side != viewer):
        mine = owed.side == viewer
        actions = (
            buttons(quick_orders.for_prompt(state, owed)) if mine and (owed is first or owed.kind != "morale") else ()
        )
        status = "Yours to answer" if mine else f"For the {NAMES[owed.side]}"
        yield Card(_PROMPTS[owed.kind], status, "warn" if mine else "plain", (owed.text,), actions=actions)


def _phase(state: State, data: Data, viewer: str | None, buttons: Buttons, openers: tuple[Action, ...]) -> Card:
    phase, lines = state.phase, []
    status = "Attack helicopter" if phase.sortie else "  ".join(map(str, phase.dice)) or "Dice not rolled"
    if phase.rolled:
        counts = phase.coloured in data.forces.of(phase.side).coloured
        lines.append(f"The coloured die, a {phase.coloured}, is {'among them' if counts else 'dropped'}.")
    if phase.sixes > 1:
        lines.append(f"{phase.sixes} sixes earn the next phase{', or the attack helicopter' * (phase.side == US)}.")
    if phase.us_fired and any(crowd.present for crowd in state.crowds):
        lines.append("The US has fired, so civilians react as the phase ends.")
    mine = [
        *quick_orders.for_phase(state, data, viewer or ""),
        (orders.Pips("+1"), "+1 pip"),
        (orders.Pips("-6"), "Spend 6 pips"),
    ]
    title = "Your phase" if phase.side == viewer else f"{NAMES[phase.side]} phase"
    actions = (*buttons(mine), *openers)
    return Card(title, status, "good" if phase.side == viewer else "plain", tuple(lines), actions=actions)


def _politics(state: State, data: Data, agreed: AgreedSettings) -> Card:
    points, conditions = data.figures.political, politics.conditions(state, data)
    lines = [f"{'✓' if met else '✗'} {what}" for met, what in conditions]
    lines.append(_PRESS[state.press] + f" Points count × {points.press_times}." * (state.press != "absent"))
    if agreed[settings.FREE_FIRE]:
        lines.append("The whole table is a free-fire zone.")
    if agreed.origin(settings.ZONES.key) == "players":
        lines.append(f"Zones: {agreed[settings.ZONES]}")
    met = sum(met for met, _ in conditions)
    gauge = Gauge("Score", max(0, state.political), max(state.political, 2 * points.to_win), points.to_win)
    return Card("Political victory", f"{met} of 3 met", "warn" if met > 1 else "plain", tuple(lines), (gauge,))


def _motivation(state: State, data: Data) -> Card:
    labels, bands = data.figures.motivation, []
    for label in dict.fromkeys(labels):
        levels = [str(at) for at, each in enumerate(labels, 1) if each == label]
        bands.append(f"{'-'.join(dict.fromkeys((levels[0], levels[-1])))} {label}")
    lines = [", ".join(bands), *(f"Counted in this phase: {cause}" for cause in state.phase.motivation_causes)]
    gauge = Gauge("Level", state.motivation, len(labels))
    return Card("SNA motivation", labels[state.motivation - 1], lines=tuple(lines), gauges=(gauge,))


def _morale(state: State) -> Card:
    gauges = tuple(Gauge(NAMES[side], state.morale[side], MOST_MORALE) for side in (US, SNA))
    lines = tuple(f"{NAMES[side]} morale is gone: report the result." for side in (US, SNA) if not state.morale[side])
    return Card("Force morale", lines=() if state.kit.over else lines, gauges=gauges)


def _air(state: State, agreed: AgreedSettings, viewer: str | None, buttons: Buttons) -> Iterator[Card]:
    if (heli := units.named(state, "heli")) and heli.place != "removed":
        yield _heli(state, heli, viewer, buttons)
    if gunship := state.gunship:
        status = "Driven off" if "gunship" in state.driven_off else "Has fired" if gunship.fired else "On the table"
        lines = (f"It came from the {gunship.edge}, and leaves as the next SNA phase ends.",)
        yield Card("Attack helicopter", status, "warn", lines)
    elif "gunship" in state.driven_off:
        yield Card("Attack helicopter", "Driven off", "out", ("It cannot attack until the turn ends.",))
    if state.bearing:
        yield Card("Latest scatter", lines=(f"{agreed.clock_face}.",), hands=(Hand(*state.bearing),))


def _heli(state: State, heli: Unit, viewer: str | None, buttons: Buttons) -> Card:
    stages = {
        "ready": ("Not yet heard", "Next: a warning, before the US command dice."),
        "warned": ("Heard", "Next: its edge is marked, on a 3."),
        "marked": (f"Coming from the {state.edge}", "Next: it flies straight in, on a 3 in a later phase."),
    }
    step = list(stages).index(state.approach)
    status, line = stages[state.approach]
    if heli.place == "table":
        step, status, line = len(stages), "On the table", "It moves on a 3 or shoots on a 1, never both in a phase."
    if heli.id in state.driven_off:
        status, line = "Driven off", "It cannot attack until the turn ends."
    actions = buttons(quick_orders.for_heli(state, heli)) if viewer == US else ()
    return Card(f"heli · {heli.name}", status, lines=(line,), gauges=(Gauge("Approach", step, 3),), actions=actions)


def _crowd(crowd: Crowd, clock_face: str, viewer: str | None, buttons: Buttons) -> Card:
    lines = [f"{crowd.killed} killed"] * bool(crowd.killed) + [f"Latest move: {crowd.latest}"] * bool(crowd.latest)
    mine: list[orders.LabelledOrder] = [(CiviliansDispersed(crowd.id), "Disperse")]
    if viewer == SNA:
        mine = [(CiviliansMove(crowd.id, dice), f"Move {dice}D6") for dice in (1, 2)]
    hands = (Hand(crowd.hour, f"Where {clock_face}, it went"),) if crowd.hour else ()
    return Card(f"{crowd.id} · Crowd", lines=tuple(lines), hands=hands, actions=buttons(mine))
