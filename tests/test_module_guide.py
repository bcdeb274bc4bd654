"""The manual's example module is built, installed, tested and played exactly as the page says, and ours obey it."""

import ast
import importlib
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.long

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/modules.md").read_text()


def test_the_example_module_installs_plays_and_is_upgraded(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    files = re.findall(r"^`([\w.]+)`:\n\n```\w+\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
    for name, text in files:
        (source / name).write_text(text)

    def run(*words):
        environment = os.environ | {"PYTHONPATH": str(site), "PBEM_HOME": str(tmp_path / "home")}
        done = subprocess.run(
            [sys.executable, "-m", *words], cwd=source, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("pip", "install", "--quiet", "--no-index", "--no-build-isolation", "--target", str(site), ".")
    (source / "three_hills.py").unlink()
    commands, after_the_fix = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
    tested, played, created = (run(*shlex.split(line)) for line in commands.splitlines())
    assert "1 passed" in tested and "Games: 20" in played and "/play/" in created

    (site / "three_hills.py").write_text(with_the_fix(dict(files)["three_hills.py"]))
    game = re.search(r"/games/(\w+)|[Gg]ame (\w{10})\b", created).group(0)[-10:]
    tested, _, offered = (run(*shlex.split(line.replace("GAME", game))) for line in after_the_fix.splitlines())
    assert "3 passed" in tested
    upgraded = re.search(r"has been upgraded, and goes on as game (\w+)", offered)[1]
    assert "upgrade to revision 2" in run("pbem", "show", upgraded)


def with_the_fix(source):
    (diff,) = re.findall(r"```diff\n(.*?)```", PAGE, re.DOTALL)
    for hunk in diff.split("@@\n"):
        old, new = ("".join(line[1:] for line in hunk.splitlines(True) if line[0] != other) for other in "+-")
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (".".join(filter(None, (getattr(node, "module", ""), each.name))) for each in node.names)


def is_offered(name, offered):
    """A module offers its own public names, and no function that it has only imported."""
    module, _, last = name.rpartition(".")
    if name in offered or module not in offered:
        return name in offered
    home = getattr(getattr(importlib.import_module(module), last), "__module__", "")
    return not last.startswith("_") and (home in offered or not home.startswith("pbem."))


def test_the_bundled_games_import_only_what_the_page_offers():
    table = PAGE.partition("| Import from |")[2].partition("\n\n")[0]
    listed = [
        name for cell in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE) for name in re.findall("`(.+?)`", cell)
    ]
    offered = {f"pbem.engine{name}" if name[0] == "." else name for name in listed}
    used = {name for path in (ROOT / "pbem/games").rglob("*.py") for name in imports(path)}
    ours = {name for name in used if name.startswith("pbem") and not name.startswith("pbem.games")}
    assert "pbem.engine.contract.Module" in ours and not is_offered("pbem.engine.grammar.Form", offered)
    assert {name for name in ours if not is_offered(name, offered)} == set()
