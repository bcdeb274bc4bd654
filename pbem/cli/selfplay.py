"""`pbem selfplay`: bots play whole games, with no server or database."""

from pathlib import Path

import click

from pbem.audit.events import Event
from pbem.audit.export import export
from pbem.cli import output
from pbem.cli.output import progress_bar
from pbem.cli.pairs import pairs
from pbem.conformance.selfplay import Selfplay, SelfplayFailed, Totals
from pbem.engine import registry
from pbem.engine.contract import UMPIRE


@click.command()
@click.argument("module")
@click.option("--games", type=click.IntRange(min=1), default=1, show_default=True, metavar="N", help="How many.")
@click.option("--seed", default=1, show_default=True, metavar="S", help="The first game's. The next has S+1.")
@click.option(
    "--bot",
    type=click.Choice(["random", "default"], case_sensitive=False),
    default="default",
    help="random picks among the suggested orders; default is the module's own bot, if it has one.",
)
@click.option("--option", "options", multiple=True, metavar="K=V", callback=pairs, help="One of the module's options.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="Save the logs here.")
@output.json_option
def selfplay(module: str, games: int, seed: int, bot: str, options: dict[str, str], out: Path | None) -> None:
    """Let bots play whole games. The same seed always gives the same logs."""
    found = registry.find(module, registry.installed())
    table = Selfplay(found, options, found.bot if bot == "default" else None)
    if out:
        out.mkdir(parents=True, exist_ok=True)

    def save(number: int, events: list[Event]) -> Path | None:
        if out is None:
            return None
        path = out / f"{found.id}-{number}-{events[0].head.game}.jsonl"
        path.write_bytes(export(events, UMPIRE))
        return path

    totals = Totals()
    with progress_bar(f"Playing {found.id}") as progress:
        for number in range(seed, seed + games):
            try:
                game = table.play(number)
            except SelfplayFailed as failed:
                saved = save(number, failed.events)
                where = f"\nThe log so far is {saved}" if saved else ""
                raise output.CommandError(f"{failed}{where}", output.REFUSED) from None
            save(number, game.events)
            totals.add(game)
            progress(totals.games / games)
    output.say_json(totals)
    output.say(_totals_text(totals) + (f"\nLogs: {out}" if out else ""))


def _totals_text(totals: Totals) -> str:
    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{name} {count:,}" for name, count in counts.items())

    return (
        f"Games: {totals.games:,}\nWins: {listed(totals.wins)}\nDraws: {totals.draws:,}\n"
        f"Orders: {totals.orders:,}\nHand-offs: {totals.handoffs:,}\nVerbs: {listed(totals.verbs)}"
    )
