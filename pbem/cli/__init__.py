"""The `pbem` command. Each subcommand is the click command of the same name in the module of that name."""

import sys
from collections.abc import Sequence
from itertools import takewhile
from keyword import iskeyword

import click

from pbem.cli import output
from pbem.cli.importing import import_for_good

_COMMANDS = (
    "serve",
    "setup",
    "signin",
    "modules",
    "data",
    "box",
    "new",
    "tournament",
    "order",
    "substitute",
    "abandon",
    "show",
    "export",
    "verify",
    "replay",
    "fork",
    "import",
    "selfplay",
    "worker",
    "mail",
    "notary",
    "backup",
    "restore",
    "check",
    "key",
    "migrate",
)


class _LazyGroup(click.Group):
    """Imports only the command that was asked for, so that `verify` loads no database or web server."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        name = cmd_name + "_" * iskeyword(cmd_name)
        command: click.Command = getattr(import_for_good(f"pbem.cli.{name}"), name)
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pbem", message="pbem %(version)s")
def _pbem() -> None:
    """A play-by-email turn server for wargames. Start with "pbem serve", or "pbem setup" for mail."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command line and gives its exit status."""
    words = list(sys.argv[1:] if arguments is None else arguments)

    def command() -> int:
        try:
            with _pbem.make_context("pbem", list(words)) as context:
                _pbem.invoke(context)
        except click.exceptions.Exit as stop:
            return stop.exit_code
        except SystemExit as stop:
            return int(stop.code or output.DONE)
        return output.DONE

    return output.run(command, as_json="--json" in takewhile("--".__ne__, words))
