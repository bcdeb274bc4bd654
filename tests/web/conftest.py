import pytest

from pbem.web import create_app
from tests.web.visitor import Visitor


@pytest.fixture
def app(host):
    return create_app(host)


@pytest.fixture
def ann(app):
    return Visitor(app)


@pytest.fixture
def bob(app):
    return Visitor(app)
