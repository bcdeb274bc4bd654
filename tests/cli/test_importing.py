"""What a process does to start quickly and stay small."""

import gc
import subprocess
import sys

import pytest

from pbem.cli.importing import import_for_good


def test_the_collector_runs_again_after_an_import_even_one_that_fails():
    with pytest.raises(ImportError):
        import_for_good("pbem.cli.no_such_command")
    assert gc.isenabled() and gc.get_freeze_count()


def test_listing_the_games_loads_no_umpired_games_rules():
    script = (
        "import sys; from pbem.engine import registry; "
        "print(len(registry.installed()) >= 6, 'pbem.games.umpire.rules' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["True", "False"]
