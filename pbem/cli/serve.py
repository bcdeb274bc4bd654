"""`pbem serve`: the site, the API and the scheduler in one process."""

import errno
import ipaddress
import logging
import socket

import click
from waitress.server import create_server

from pbem.cli import jobs
from pbem.cli.opening import mail_route, open_host
from pbem.cli.output import Failure, say
from pbem.web import create_app

_THREADS = 8
_LARGEST_REQUEST = 8 * 2**20
"""Waitress stores a whole request before the site can refuse it."""


@click.command()
@click.option("--host", "address", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
def serve(address: str, port: int) -> None:
    """Run the site, the API, the mail and the bots."""
    with jobs.until_stopped(), _listening(address, port) as listener, open_host(long_running=True) as host:
        url = _url(listener)
        host.serving_at(url)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a request that waits a moment is no news
        server = create_server(
            create_app(host), sockets=[listener], threads=_THREADS, ident="pbem", max_request_body_size=_LARGEST_REQUEST
        )
        with jobs.running(host):
            say(f"pbem is serving on {url}")
            say(f"Its data is in {host.settings.home}")
            say(mail_route(host))
            if not host.settings.base_url and not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
                say("For links that players elsewhere can open, set PBEM_BASE_URL to this site's public address.")
            say(f"\nSign in as the host (the link works once, within a day):\n\n  {host.sign_in_link().url}\n")
            server.run()


def _listening(address: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(address.strip("[] "), port, type=socket.SOCK_STREAM)
        family, *_, place = min(found, key=lambda each: each[0] != socket.AF_INET)
        return socket.create_server(place[:2], family=family)
    except UnicodeError:
        raise Failure(f'"{address}" is not an address to listen on.') from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Failure(
                f"Port {port} on {address} is taken. Stop what uses it, or choose another by --port."
            ) from None
        raise Failure(f"Cannot listen on {address}, port {port}: {error.strerror}.") from None


def _url(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
