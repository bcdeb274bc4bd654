"""Installed outside the checkout, pbem finds its migrations, templates, styles and game data.

Its dependencies are borrowed from the running environment, so that no network is needed.
"""

import json
import os
import re
import shutil
import sys
from urllib.parse import urlsplit

import pytest

from tests.support.hosting import ANN, take_mail, topic
from tests.support.serving import ROOT, run, serving

pytestmark = pytest.mark.long

PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir")


def built_wheel(tmp_path):
    run("wheel", *OFFLINE, "--wheel-dir", tmp_path / "dist", ROOT, command=PIP)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    return wheel


def git_url(tmp_path):
    """A new repository of the files as they are now, so that work not yet committed is tested too."""
    if not shutil.which("git"):
        assert not os.environ.get("CI"), "git is missing"
        pytest.skip("git is not installed")
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    repository = tmp_path / "pbem.git"
    run("init", "--bare", repository, command=git)
    for words in (("add", "."), ("commit", "--no-verify", "--message", "Everything")):
        run("--git-dir", repository, "--work-tree", ROOT, *words, command=git, cwd=ROOT)
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_an_installed_copy_serves_and_plays(source, tmp_path, home):
    site = tmp_path / "site"
    run("install", *OFFLINE, "--no-compile", "--target", site, source(tmp_path), command=PIP)
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = run("-c", "import pbem.resources as r; print(r.folder('templates'))", command=[sys.executable], **outside)
    assert where.decode().strip() == str(site.resolve() / "pbem" / "_data" / "templates")

    installed = {"command": [site / "bin" / "pbem"], **outside}
    with serving(**installed) as server:
        page = server.get(urlsplit(server.sign_in).path).decode()
        assert server.get(re.search(r'href="(/static/[^"]+\.css[^"]*)"', page)[1])

        new = ("new", "somaliland", "--seat", f"italian={ANN}", "--seat", "british=host", "--json")
        made = json.loads(run(*new, **installed))
        game, tokens = made["game"], {seat: link["token"] for seat, link in made["seats"].items()}
        for token in tokens.values():
            view = server.order(game, token, "join a phrase")
        for _ in range(5):
            token = tokens[view["due"][0]["seat"]]
            view = server.order(game, token, server.view(game, token)["suggestions"][0])
        assert view["seq"] >= 7
        assert b"<svg" in server.get(f"/games/{game}")
        server.process.terminate()
        server.process.wait()

    run("worker", "--once", **installed)
    assert any(topic(mail) == "invited" for mail in take_mail(home))
