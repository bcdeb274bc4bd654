"""`pbem worker`: runs the background jobs without the site."""

import gc
import time

import click

from pbem.cli import jobs
from pbem.cli.logs import log_to_stderr
from pbem.cli.opening import describe_mail_setup, open_host
from pbem.cli.output import say
from pbem.cli.signals import stop_signal
from pbem.host import Host, SettingsWatch


@click.command()
@click.option("--once", is_flag=True, help="Do all that is waiting now, then stop.")
def worker(once: bool) -> None:
    """Read and send mail, keep the clocks, fetch late dice and play the bots, without the site."""
    if once:
        with open_host() as host:
            read, orders, mails = jobs.run_once(host)
            say(f"Bots' orders played: {orders}. Mails sent: {mails}. Mails waiting: {host.mail_queue().waiting}.")
            if host.settings.imap:
                say(f"Mails read: {read}.")
            say(describe_mail_setup(host))
        return
    log_to_stderr(tracebacks=True)
    with stop_signal() as stopping:
        watch = SettingsWatch()
        while not stopping():
            with Host(watch.take()) as host:
                gc.freeze()  # the code and its tables never become garbage, and walking them takes a tenth of a second
                with jobs.running(host):
                    say(f"The worker is running. {describe_mail_setup(host)}")
                    while not (stopping() or watch.changed()):
                        time.sleep(0.2)
