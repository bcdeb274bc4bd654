import gzip
import json

import pytest

from pbem.audit.playback import play_back
from pbem.audit.verify import checked_games, verify
from tests.games.somaliland.old_games import FOLDER, MODULES, RECIPES, ending, seen


@pytest.mark.parametrize("name", RECIPES)
def test_a_finished_game_still_verifies_and_replays_to_the_same_views(name):
    log = gzip.decompress((FOLDER / f"{name}.jsonl.gz").read_bytes())
    verdict = verify(log, MODULES)
    assert (verdict.failure, verdict.complete) == (None, True)
    assert ending(play_back(checked_games(log), MODULES).match) == name
    assert seen(log) == json.loads((FOLDER / f"{name}.json").read_text("utf-8"))
