"""A network between the browser and the site that can hold back or lose an answer."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from werkzeug import Request, Response

from tests.support.hosting import without_bookkeeping
from tests.web.browsing import server_for

_PATIENCE = 120
_GATEWAY_TIMEOUT = '<title>Gateway Timeout</title><link rel="icon" href="data:,">'


def contents(home):
    return {name: sorted(rows, key=repr) for name, rows in without_bookkeeping(home).items()}


@dataclass
class Post:
    status: int
    changed: bool
    """Whether what is stored differs after it."""
    only_asking: bool


class Network:
    """Records the POSTs to `endpoint` in `posts`. `next_post` says what befalls the next.

    Its answer is "held" until `released`, "lost", or "held and lost". One that is "dropped" does not reach the site,
    and while `down` no request does.
    """

    def __init__(self, app, stored):
        self.app, self.stored = app, stored
        self.endpoint = self.next_post = self.dropped_body = None
        self.down, self.posts, self.polls = False, [], 0
        self.released = threading.Event()
        self._changed = threading.Condition()

    def __call__(self, environ, start_response):
        routes = self.app.url_map.bind_to_environ(environ)
        watched = environ["REQUEST_METHOD"] == "POST" and routes.match()[0] == self.endpoint
        fate, failure = None, Response(_GATEWAY_TIMEOUT, 504, mimetype="text/html")
        with self._changed:
            if watched:
                fate, self.next_post = self.next_post, None
            if fate == "dropped":
                self.dropped_body = Request(environ).get_data()
            if self.down or fate == "dropped":
                return failure(environ, start_response)
            before = watched and self.stored()
            answer = Response.from_app(self.app, environ, buffered=True)
            if watched:
                self.posts.append(Post(answer.status_code, self.stored() != before, "HTTP_REPEAT_ONLY" in environ))
            self.polls += environ["PATH_INFO"].endswith("/changes")
            self._changed.notify_all()
        if fate in ("held", "held and lost"):
            self.released.wait(_PATIENCE)
        return (failure if fate in ("lost", "held and lost") else answer)(environ, start_response)

    def wait_for(self, condition):
        with self._changed:
            assert self._changed.wait_for(condition, _PATIENCE)

    def wait_for_a_poll(self):
        """The second begins only when the page has dealt with the first."""
        polls = self.polls
        self.wait_for(lambda: self.polls >= polls + 2)


@contextmanager
def network_to(host, stored=None):
    """`stored` gives what a POST may change. By default that is the whole database."""
    with server_for(host) as server:
        server.app = network = Network(server.app, stored or partial(contents, host.settings.home))
        try:
            yield network
        finally:
            network.released.set()


def forget_gateway_errors(page):
    page.errors[:] = [error for error in page.errors if "status of 504" not in error]
