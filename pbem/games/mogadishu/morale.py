"""Force morale, the prompts that wait for an answer, and the militia's motivation (L226-236)."""

from msgspec.structs import replace

from pbem.games.mogadishu import orders
from pbem.games.mogadishu.state import MOST_MORALE, US, Owed, Play, State
from pbem.games.mogadishu.units import expect_between


def owe(p: Play, owed: Owed) -> None:
    p.state.prompts += 1
    p.state.owed.append(replace(owed, number=p.state.prompts))
    p.tell(f"For {p.rules.name(owed.side)}: {owed.text}")


def owed_for(state: State, unit: str, *kinds: str) -> Owed | None:
    return next((owed for owed in state.owed if owed.unit == unit and owed.kind in kinds), None)


def call_test(p: Play, side: str, event: str, cause: str) -> None:
    """The force morale table is in the players' own book, so we name the line of it and wait."""
    owe(p, Owed(0, side, "morale", f'Test force morale for "{event}" ({cause}).'))


def morale(p: Play, order: orders.Morale) -> None:
    """L228: one step of motivation for a fall, however deep."""
    expect_between(order.level, 0, MOST_MORALE, "Force morale")
    state, before = p.state, p.state.morale[p.side]
    state.morale[p.side] = order.level
    if test := next((owed for owed in state.owed if owed.side == p.side and owed.kind == "morale"), None):
        state.owed.remove(test)
    change = "stays at" if order.level == before else f"{'falls' if order.level < before else 'rises'} to"
    p.tell(f"{p.name} force morale {change} {order.level}.")
    if order.level < before:
        _motivate(p, 1 if p.side == US else -1, f"{p.name} morale fell")


def stir(p: Play, cause: str) -> None:
    """L229-230: each cause counts once in a phase."""
    if cause not in p.state.phase.stirred:
        p.state.phase.stirred.append(cause)
        _motivate(p, 1, cause)


def _motivate(p: Play, step: int, cause: str) -> None:
    labels, level = p.data.figures.motivation, p.state.motivation + step
    if 1 <= level <= len(labels):
        p.state.motivation = level
        p.tell(f"Motivation {'rises' if step > 0 else 'falls'} to {level}, {labels[level - 1]}: {cause}.")
