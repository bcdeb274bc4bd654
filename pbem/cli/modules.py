"""`pbem modules`: lists the games that are installed."""

import textwrap

import click

from pbem.cli.output import json_option, say, say_json
from pbem.engine import registry


@click.command()
@json_option
def modules() -> None:
    """List the games that can be played, with their seats and options."""
    found = registry.installed().values()
    listed = [
        {"id": m.id, "title": m.title, "revision": m.revision, "seats": m.seats + m.optional_seats} for m in found
    ]
    say_json({"modules": listed})
    for module in found:
        say(f"{module.id}: {module.title} (revision {module.revision})")
        say(textwrap.fill(module.about, 78, initial_indent="  ", subsequent_indent="  "))
        say(f"  Seats: {', '.join((*module.seats, *(f'{seat} (optional)' for seat in module.optional_seats)))}")
        for option in module.options:
            say(f"  Option {option.key}: {', '.join(option.choices) or f'any text, by default {option.default!r}'}")
            if option.first_game:
                say(f"    For a first game, use --option {option.key}={option.first_game}")
