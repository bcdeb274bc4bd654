"""`pbem mail parse`: shows what the server would read from a mail."""

from typing import BinaryIO

import click

from pbem.cli.output import REFUSED, json_option, say, say_json
from pbem.engine import registry
from pbem.engine.contract import Module
from pbem.engine.grammar import Grammar
from pbem.engine.language import builtin_orders
from pbem.host import MAIL_ORDERS
from pbem.mail.reading import MAX_BYTES, Reading, read

_KINDS = {
    "automatic": "A program sent this mail, so it is neither obeyed nor answered.",
    "bounce": "This is a bounce: a mail did not arrive.",
    "empty": "This mail holds no order.",
}


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--module", metavar="MODULE", help="Read with this game's orders only, not with every game's.")
@json_option
def parse(file: BinaryIO, module: str | None) -> None:
    """Show what would be read from a saved mail, and do nothing. A FILE of "-" is standard input."""
    modules = registry.installed()
    chosen = modules.values() if module is None else [registry.find(module, modules)]
    reading = read(file.read(MAX_BYTES + 1), *map(_grammar, chosen))
    say_json(reading)
    say("\n".join(_describe(reading)))
    if reading.refusal:
        raise SystemExit(REFUSED)


def _grammar(module: Module) -> Grammar:
    rules = registry.build(module, module.revision, {}, module.load_data(None))
    return rules.grammar.extended((*builtin_orders.ORDERS, *MAIL_ORDERS))


def _describe(reading: Reading) -> list[str]:
    lines = [line for line in (reading.refusal, _KINDS.get(reading.kind)) if line]
    if bounce := reading.bounce:
        facts = {"To": bounce.recipient, "Status": bounce.status, "Reason": bounce.reason, "Mail": bounce.message_id}
        lines += [f"  {label}: {fact}" for label, fact in facts.items() if fact]
    for title, texts in (
        ("Orders", reading.orders),
        ("Stopped at", (reading.slip.line, reading.slip.reason) if reading.slip else ()),
        ("Held", reading.unplayed),
        ("Ignored", reading.ignored),
        ("Attachments", reading.attachments),
        ("Not attached", reading.not_attached),
    ):
        if texts:
            lines += [f"{title}:", *(f"  {text}" for text in texts)]
    return lines
