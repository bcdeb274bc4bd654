"""Fixtures for a game on a host whose site the players cannot reach."""

import pytest

from pbem.host import NO_SITE
from tests.support.by_mail import Post
from tests.support.hosting import started


@pytest.fixture
def host(open_host):
    return open_host(base_url=NO_SITE)


@pytest.fixture
def post(host):
    return Post(host)


@pytest.fixture
def game(host):
    return started(host)
