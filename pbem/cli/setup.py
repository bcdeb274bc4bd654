"""`pbem setup`: sets up mail, daily backups and the start at login, by questions or by flags."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO

import click

from pbem.cli import setup_questions as questions
from pbem.cli.output import REFUSED, CommandError, json_option, say, say_json, wants_json
from pbem.engine.encoding import saved_text
from pbem.errors import BadRequest, Misconfigured
from pbem.host import (
    NO_SITE,
    PROVIDERS,
    Changes,
    announce_settings,
    data_folder,
    load_settings,
    save_settings,
)
from pbem.mail.checkup import Finding
from pbem.setup import start_at_login as login
from pbem.setup.answers import LONGEST_ANSWER, MAIL_SETTINGS, OTHER, Answers, checked, present_answers, present_settings
from pbem.setup.backup_folder import set_backups, usual_backup_folder
from pbem.setup.mail_trial import WAIT_SECONDS, MailFailed, MailTrial


@click.command()
@click.option("--address", default="", help="The mailbox that pbem sends from and reads replies in.")
@click.option(
    "--provider", type=click.Choice([*PROVIDERS, OTHER], case_sensitive=False), help="If the address does not show it."
)
@click.option("--smtp", default="", metavar="HOST[:PORT]", help="Another provider's server for sending.")
@click.option("--imap", default="", metavar="HOST[:PORT]", help="Another provider's server for reading.")
@click.option("--user", default="", help="The name to log in with, if it is not the address.")
@click.option("--password-file", type=click.File("rb"), help="A file with the password. - is standard input.")
@click.option("--client-id", default="", help="For Outlook and Microsoft 365: your application's ID.")
@click.option("--oauth-command", default="", help="In place of a password: a command that prints a token.")
@click.option("--wait", type=click.IntRange(1, 600), default=WAIT_SECONDS, help="Seconds to wait for the test mail.")
@click.option("--base-url", help='The address at which players reach the site. With "none" they play by mail alone.')
@click.option("--proxy", help="The IP address that your tunnel or proxy connects from.")
@click.option("--backups/--no-backups", default=None, help="Make a backup each day, or stop that.")
@click.option("--backup-folder", type=click.Path(file_okay=False, path_type=Path), help="Where. Implies --backups.")
@click.option(
    "--start-at-login/--no-start-at-login", default=None, help="Run pbem now and at each login, or stop that."
)
@click.option("--port", type=click.IntRange(1, 65535), help="The port of that server, if not 8000.")
@json_option
def setup(
    password_file: IO[bytes] | None,
    provider: str | None,
    wait: int,
    base_url: str | None,
    proxy: str | None,
    backups: bool | None,
    backup_folder: Path | None,
    start_at_login: bool | None,
    port: int | None,
    **typed: str,
) -> None:
    """Set up mail, daily backups and the start at login.

    On a terminal it asks for all that it needs. Flags answer in advance, and without --address they change only what
    they name. Mail settings are saved only when a test mail has gone out and come back.
    """
    if backup_folder and backups is False:
        raise click.UsageError("--backup-folder and --no-backups contradict each other.")
    if port and not start_at_login:
        raise click.UsageError("--port goes with --start-at-login.")
    answers = Answers(provider=provider or "", password=_read_password(password_file), **typed)
    site = {name: value for name, value in (("base_url", base_url), ("proxy", proxy)) if value is not None}
    backups = True if backup_folder else backups
    with_mail = answers != Answers() or not (site or backups is not None or start_at_login is not None)
    asking = with_mail and not wants_json() and sys.stdin is not None and sys.stdin.isatty()
    if with_mail and not (asking or answers.address):
        raise click.UsageError("Give --address and --password-file, or run this on a terminal, which asks for them.")

    run = _Run(data_folder())
    if with_mail:
        run.mail(answers, site, wait, asking=asking)
    elif site:
        run.site(site)
    if run.ok:
        present = load_settings().backup_folder
        folder = backup_folder or present or usual_backup_folder()
        try:
            if backups is not None:
                run.step(lambda: set_backups(run.home, folder if backups else None))
            elif asking:
                questions.backups(run.home, present, run.tell)
        finally:
            if run.home.exists():
                announce_settings(run.home)
        if start_at_login is None and asking:
            start_at_login = questions.start_at_login(run.home)
        if start_at_login is not None:
            run.start_at_login(start_at_login, port or 8000)
    run.finish(with_mail)


class _Run:
    """What one run of the command has done, and told the host."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._findings: list[Finding] = []
        self.ok = True

    def tell(self, text: str, *, ok: bool = True) -> None:
        self._findings.append(Finding(ok, text))
        self.ok = self.ok and ok
        questions.show(text, "ok     " if ok else "WRONG  ")

    def step(self, work: Callable[[], str]) -> None:
        try:
            self.tell(work())
        except (login.NotRegistered, BadRequest) as error:
            self.tell(str(error), ok=False)

    def site(self, changes: Changes) -> None:
        checked(self.home, changes)
        save_settings(self.home, changes)
        self.tell(f"Saved {' and '.join(changes)} in {self.home / 'pbem.toml'}.")

    def mail(self, given: Answers, site: Changes, wait: int, *, asking: bool) -> None:
        present = present_settings(self.home)
        also = site if present.base_url else {"base_url": NO_SITE, **site}
        if asking and given == Answers() and questions.keeps_mail(present):
            return
        checked(self.home, {**dict.fromkeys(MAIL_SETTINGS), **also})  # before the host has typed anything
        answers = questions.mailbox(given, present_answers(present)) if asking else given
        while not self._tried(answers, also, wait, asking=asking):
            if not (asking and click.confirm("\nNothing was saved. Try again?", default=True)):
                return
            self.ok, answers = True, questions.mailbox(Answers(oauth_command=given.oauth_command), answers)
        if also.get("base_url") == NO_SITE:
            self.tell("Players will take part by mail alone, so this computer needs no open port.")

    def _tried(self, answers: Answers, also: Changes, wait: int, *, asking: bool) -> bool:
        def show_code(url: str, code: str) -> None:
            say(f"\nOpen {url} in a browser, type the code {code} and sign in.\n", err=wants_json())

        try:
            trial = MailTrial(self.home, answers, also)
            trial.run(wait, self.tell, show_code)
        except (MailFailed, BadRequest, Misconfigured) as error:
            if not (asking or isinstance(error, MailFailed)):
                raise
            self.tell(str(error), ok=False)
            return False
        trial.save(self.tell)
        return True

    def start_at_login(self, wanted: bool, port: int) -> None:
        self.step(lambda: login.start_at_login(self.home, port) if wanted else login.stop_starting_at_login(self.home))

    def finish(self, with_mail: bool) -> None:
        say_json({"ok": self.ok, "file": str(self.home / "pbem.toml"), "findings": self._findings})
        if with_mail and self.ok:
            command = "signin" if login.starts_at_login(self.home) else "serve"
            say(f'\nNext, run "pbem {command}", open the link that it prints, and press "New game".')
        if not self.ok:
            raise SystemExit(REFUSED)


def _read_password(file: IO[bytes] | None) -> str:
    try:
        return saved_text(file.read(4 * LONGEST_ANSWER + 8)).strip() if file else ""
    except UnicodeDecodeError:
        raise CommandError("The password's file is not UTF-8 text. It must hold the password alone.") from None
