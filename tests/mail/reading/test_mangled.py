"""Whatever is done to one line of a message, no later order is played past it."""

import html
import random
from collections import Counter
from functools import cache

import pytest

from pbem.conformance.selfplay import Selfplay
from pbem.engine import registry
from pbem.engine.forms import write
from pbem.engine.play.seat_view import offers_of
from pbem.mail.reading import read
from tests.mail.reading.kit import SAMPLES, grammar

pytestmark = pytest.mark.long

OTHER_VERBS = "march send take ziehe déplacer mover sposta przesuń двигай μετακίνησε 移動 이동 حرك הזז चलो".split()  # noqa: SIM905
LEAD_INS = (
    "Here are my orders: ", "Please ", "OK, now ", "I think I will ", "Zuerst ", "Mes ordres : ", "Primero, ",
    "Сначала ", "まず", "首先，", "أولا ", "Turn 3: ", "PS ",
)  # fmt: skip
TAILS = (" please", " bitte", " (I hope)", " s'il te plaît", " пожалуйста", "ください", "?", " :-)")
MARKS = ("> ", ">> ", "| ", ": ", "#1 ", "(i) ", "iv. ", "[ ] ", "✔ ", "👉", "１．", "一、", "~", "/", "== ", "٢- ")
LETTERS = "abcdefghijklmnopqrstuvwxyzéßоаеκ中1 -"
GREETINGS = ("", "Hi Tom,\n\n", "Hallo!\n\n", "Привет,\n", "こんにちは。\n\n")
ENDINGS = ("", "\n\nAnn", "\n\nOn 10 Mar 2027 at 09:00, pbem <turns@example.org> wrote:\n> [pbem] It is your turn.")


def typo(chance, text):
    at, letter = chance.randrange(len(text)), chance.choice(LETTERS)
    before, this, after = text[:at], text[at], text[at + 1 :]
    return before + chance.choice((after, letter + after, letter + this + after, after[:1] + this + after[1:]))


def broken(chance, line):
    words = line.split()
    at = chance.randint(1, len(words))
    return " ".join(words[:at]) + chance.choice(("\n", "\n  ")) + " ".join(words[at:])


MANGLINGS = (
    lambda chance, verb, rest: typo(chance, verb) + rest,
    lambda chance, verb, rest: typo(chance, typo(chance, verb + rest)),
    lambda chance, verb, rest: chance.choice(OTHER_VERBS) + rest,
    lambda chance, verb, rest: f"{rest} {chance.choice((verb, *OTHER_VERBS))}",
    lambda chance, verb, rest: rest or "ok",
    lambda chance, verb, rest: verb + rest.replace(" ", ""),
    lambda chance, verb, rest: chance.choice(LEAD_INS) + verb + rest,
    lambda chance, verb, rest: verb + rest + chance.choice(TAILS),
    lambda chance, verb, rest: chance.choice(MARKS) + verb + rest,
    lambda chance, verb, rest: broken(chance, verb + rest),
)


@cache
def legal_lines(name):
    """By verb, the orders that a game of bots was offered."""
    by_verb = {}

    def collect(match):
        if match.status == "playing" and match.seq % 5 == 0 and match.seq < 400:
            for offer in (offer for prompt in match.due for offer in offers_of(match, prompt.seat)):
                by_verb.setdefault(offer.line.split()[0], set()).add(offer.line)

    Selfplay(registry.installed()[name], {}).play(1, collect)
    return [sorted(lines) for _, lines in sorted(by_verb.items())]


def as_mail(text, subtype):
    if subtype == "html":
        text = "".join(f"<div>{html.escape(line) or '<br>'}</div>" for line in text.split("\n"))
    return f"Content-Type: text/{subtype}; charset=utf-8\n\n{text}".encode()


@pytest.mark.parametrize("name", sorted(registry.installed()))
def test_no_order_is_played_past_a_mangled_line(name, seed=0, cases=400):
    chance, language, tried = random.Random(f"{name} {seed}"), grammar(name), 0
    for _ in range(cases):
        lines = [chance.choice(chance.choice(legal_lines(name))) for _ in range(chance.randint(2, 4))]
        meant, at = [write(language.parse(line)) for line in lines], chance.randrange(len(lines) - 1)
        verb = lines[at].split()[0]
        mangled = chance.choice(MANGLINGS)(chance, verb, lines[at].removeprefix(verb)).strip()
        if not any(map(str.isalnum, mangled)) or all(map(language.understood, mangled.split("\n"))):
            continue  # nothing is left of it, or it is another order, which no reader could know to be wrong
        lines[at] = chance.choice((mangled, mangled[0].upper() + mangled[1:]))
        # In a paragraph of its own above all orders, a line that names nothing could as well be a greeting.
        gap = chance.choice(("\n", "\n\n")) if at else "\n"
        text = chance.choice(GREETINGS) + gap.join(lines) + chance.choice(ENDINGS)
        found = read(as_mail(text, chance.choice(("plain", "html"))), language)
        played = [write(language.parse(line)) for line in found.orders]
        assert played == meant[: len(played)] and len(played) <= at and found.slip, text
        tried += 1
    assert tried > cases / 2


def test_no_ordinary_way_to_type_a_move_loses_it_and_plays_done():
    """`ways.txt` has one way on each line. "⏎" stands for a line break."""
    outcomes = Counter()
    for way in (SAMPLES / "ways.txt").read_text(encoding="utf-8").splitlines():
        found = read(as_mail(way.replace("⏎", "\n") + "\ndone", "plain"), grammar())
        played, held = ([line.replace(" to ", " ") for line in lines] for lines in (found.orders, found.unplayed))
        meant = ["move xiv 0113", "done"]
        assert played == meant or (found.slip and played in ([], meant[:1])), way
        outcomes["played" if played == meant else "one word" if played + held == meant else "typed again"] += 1
    assert outcomes["played"] >= 59 and outcomes["typed again"] <= 12
