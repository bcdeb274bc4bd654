"""What a process does to start quickly and stay small."""

import gc

import pytest

from pbem.cli.memory import import_for_good


def test_the_collector_runs_again_after_an_import_even_one_that_fails():
    with pytest.raises(ImportError):
        import_for_good("pbem.cli.no_such_command")
    assert gc.isenabled() and gc.get_freeze_count()
