import os
from datetime import UTC, datetime, timedelta

import pytest

from tests import toy


class Clock:
    """A clock that moves only when told to."""

    def __init__(self):
        self.now = datetime(2026, 8, 3, 5, 30, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The data folder. No test sees the settings or the games of whoever runs it."""
    for name in [name for name in os.environ if name.startswith("PBEM_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PBEM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def open_host(home, clock):
    """Opens a host on the test's data folder. Call it again for a restart, or for a second process."""
    from pbem.host.service import Host
    from pbem.host.settings import Settings

    opened = []

    def open_host(modules=toy.MODULES, **settings):
        opened.append(Host(Settings(home, **settings), modules, clock))
        return opened[-1]

    yield open_host
    for host in opened:
        host.close()


@pytest.fixture
def host(open_host):
    """A host with the toy game, `race`, whose seats are `red` and `blue`."""
    return open_host()
