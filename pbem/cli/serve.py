"""`pbem serve`: runs the site, the API and the background jobs in one process."""

import gc
import ipaddress
import socket
from contextlib import nullcontext

import click

from pbem.cli import jobs
from pbem.cli.http_server import HttpServer, listen, url_of
from pbem.cli.logs import log_to_stderr
from pbem.cli.opening import describe_mail_setup
from pbem.cli.output import say
from pbem.cli.signals import stop_signal
from pbem.host import Host, SettingsWatch
from pbem.web import create_app, throttle
from pbem.web.upload_limit import allowed_for_upload


@click.command()
@click.option("--host", "address", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option("--no-worker", is_flag=True, help='Leave the mail, the clocks and the bots to "pbem worker".')
@click.option("--no-link", is_flag=True, help="Print no sign-in link, for a service whose output is logged.")
def serve(address: str, port: int, no_worker: bool, no_link: bool) -> None:
    """Run the site, the API, the mail and the bots."""
    log_to_stderr(tracebacks=True)
    with stop_signal() as stopping, listen(address, port) as listener:
        watch, first = SettingsWatch(), True

        def ending() -> bool:
            """For new settings the port stays open, so a request that comes meanwhile only waits."""
            if stopping():
                listener.close()
            return stopping() or watch.changed()

        while not stopping():
            with Host(watch.take()) as host:
                host.serving_at(url_of(listener))
                app = create_app(host)
                throttle.install(app, host.settings.rate_limits)
                gc.freeze()  # the code and its tables never become garbage, and walking them takes a tenth of a second
                server = HttpServer(app, listener.dup(), host.settings.proxy, ending, larger=allowed_for_upload)
                with nullcontext() if no_worker else jobs.running(host):
                    if first:
                        _greet(host, listener, no_worker=no_worker, no_link=no_link)
                    else:
                        say(f"The new settings are in force. {describe_mail_setup(host)}")
                    server.run()
            first = False


def _greet(host: Host, listener: socket.socket, *, no_worker: bool, no_link: bool) -> None:
    say(f"pbem is serving on {url_of(listener)}")
    say(f"Its data is in {host.settings.home}")
    say('Mail, clocks and bots wait for "pbem worker".' if no_worker else describe_mail_setup(host))
    if not host.settings.smtp:
        say('To play by real mail, run "pbem setup", or press "Host" on the site.')
    if not host.settings.base_url and not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        say("For links that players elsewhere can open, set PBEM_BASE_URL to this site's public address.")
    if host.public_url is None:
        say("Players take part by mail alone, and their mails hold no links.")
    if host.base_url.startswith("https:") and not host.settings.proxy:
        say("Set PBEM_PROXY to your proxy's IP address, or all visitors share one client's limits.")
    if no_link:
        say('To sign in as the host, run "pbem signin".')
    else:
        say(f"\nSign in as the host (the link works once, within a day):\n\n  {host.sign_in_link().url}\n")
