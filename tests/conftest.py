import gc
import os
import random
import secrets
import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support import toy

_TESTS = Path(__file__).parent
_LONG_FOLDERS = ("benchmarks/", "faults/", "games/somaliland/bot/", "host/club/", "host/maintenance/", "host/webhooks/")
"""Their tests get the `long` mark, as do those that need a browser, and the second run of a test on PostgreSQL."""
_FIRST_OF_THEIR_KIND = ("store/test_database.py", "web/test_browser.py")
_LONGEST = "test_order_forms_browser.py"
"""Its tests take minutes each. They run first, so that no core stands idle at the end while they finish."""
_ABOUT_STORAGE = ("store", "faults", "benchmarks", "releases")
_CHANCE = random.Random()


class Clock:
    """A clock that moves only when told to."""

    def __init__(self):
        self.now = datetime(2026, 8, 3, 5, 30, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="run the chosen tests on PostgreSQL instead of SQLite")
    parser.addoption("--firefox", action="store_true", help="run the browser tests in Firefox instead of Chromium")
    parser.addoption("--full-faults", action="store_true", help="run the fault tests at their full length")
    parser.addoption("--seed", default="0", help="give the tests other dice, ids and keys")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "both_databases: run on SQLite and on PostgreSQL, as tests/host and tests/store do"
    )
    config.addinivalue_line("markers", "only_on(kind): run on sqlite or on postgresql alone")
    config.addinivalue_line("markers", "long: left to `make test-long`, so that `make test` takes a few minutes")
    secrets.token_bytes, secrets.choice = _CHANCE.randbytes, _CHANCE.choice
    # Container images often switch off Python's bytecode files. Each process that a test starts would compile pbem.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()  # the collected tests never become garbage, and walking them again and again takes a sixth of a run


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef, request):
    """A host in the test's own process draws the same dice, ids and keys in every run, so a failure can be repeated."""
    if fixturedef.argname == "home" or fixturedef.scope == "module":
        _CHANCE.seed(f"{request.node.nodeid} {fixturedef.argname} {request.config.getoption('--seed')}")
        random.seed(_CHANCE.random())


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        place = item.path.relative_to(_TESTS)
        again = hasattr(item, "callspec") and item.callspec.params.get("database_kind") == "postgresql"
        slow = again or "browser" in item.fixturenames or place.as_posix().startswith(_LONG_FOLDERS)
        if slow and place.as_posix() not in _FIRST_OF_THEIR_KIND:
            item.add_marker("long")
    items.sort(key=lambda item: item.path.name != _LONGEST)


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """The long tests often wait for a page's poll or another process, so they get three workers for two cores."""
    cores = yield
    return cores * 3 // 2 if config.option.markexpr == "long" else cores


def pytest_generate_tests(metafunc):
    test = metafunc.definition
    folder = test.path.relative_to(_TESTS).parts[0]
    uses_one = {"open_host", "database"} & set(metafunc.fixturenames)
    if only := test.get_closest_marker("only_on"):
        metafunc.parametrize("database_kind", only.args)
    elif metafunc.config.getoption("--postgresql"):
        metafunc.parametrize("database_kind", ["postgresql"])
    elif test.get_closest_marker("both_databases") or (uses_one and folder in ("host", "store")):
        metafunc.parametrize("database_kind", ["sqlite", "postgresql"])


@pytest.fixture(scope="session", autouse=True)
def _templates_compiled_once(tmp_path_factory):
    from flask import Flask
    from jinja2 import FileSystemBytecodeCache

    cache = FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Flask, "jinja_options", {"bytecode_cache": cache})
        yield


@pytest.fixture(autouse=True)
def _quick_sqlite(request, monkeypatch, sqlite_template):
    """In the test's own process a commit does not wait for the disk, and a new database's tables are copied."""
    from pbem.store import database, schema, sqlite

    def migrate(backend):
        if isinstance(backend, sqlite.Sqlite) and not (file := Path(backend.engine.url.database)).stat().st_size:
            shutil.copyfile(sqlite_template, file)
        schema.migrate(backend)

    if request.path.relative_to(_TESTS).parts[0] not in _ABOUT_STORAGE:
        monkeypatch.setattr(sqlite, "_PRAGMAS", (*sqlite._PRAGMAS, "synchronous=OFF"))
        monkeypatch.setattr(database, "migrate", migrate)


@pytest.fixture
def database_kind():
    return "sqlite"


@pytest.fixture(scope="session")
def cluster():
    from tests.support import postgres

    with postgres.cluster() as made:
        yield made


@pytest.fixture(scope="session")
def postgresql_template(cluster):
    return cluster.template()


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    from pbem.store.database import Database

    path = tmp_path_factory.mktemp("template") / "pbem.db"
    Database(path).close()
    return path


@pytest.fixture
def new_database(cluster):
    """Makes an empty PostgreSQL database, and gives its URL."""
    from tests.support.postgres import url_of

    made = []

    def new_database(*template, **options):
        made.append(cluster.create(*template, **options))
        return url_of(made[-1])

    yield new_database
    for address in made:
        cluster.drop(address)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, request, database_kind):
    """The data folder. No test sees the settings or the games of whoever runs it."""
    for name in [name for name in os.environ if name.startswith("PBEM_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PBEM_HOME", str(tmp_path / "home"))
    if database_kind == "postgresql":
        template = request.getfixturevalue("postgresql_template")
        monkeypatch.setenv("PBEM_DATABASE_URL", request.getfixturevalue("new_database")(template))
    return tmp_path / "home"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def open_host(home, clock):
    """Opens a host on the test's data folder. Call it again for a restart, or for a second process."""
    from pbem.host import Host, Settings
    from tests.support.hosting import postgres_of

    opened = []

    def open_host(modules=toy.MODULES, **settings):
        settings.setdefault("database", postgres_of(home))
        opened.append(Host(Settings(home, **settings), modules, clock))
        return opened[-1]

    yield open_host
    for host in opened:
        host.close()


@pytest.fixture
def host(open_host):
    """A host with the toy game, `race`, whose seats are `red` and `blue`."""
    return open_host()
