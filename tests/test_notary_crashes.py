"""A host and its notary as two processes, each killed at random moments."""

import json
import os
import random
import threading
import time
from contextlib import ExitStack
from http.client import HTTPException

import pytest

from pbem.audit.saved_mail import read_receipts
from pbem.audit.verify import verify
from tests.audit.kit import as_dicts
from tests.notary.kit import notary_process
from tests.support.forking import MODULES
from tests.support.serving import PATIENCE, TOY_PBEM, serving

pytestmark = pytest.mark.long

KILLS = int(os.environ.get("KILLS", "2"))
"""Of each process. For a long run, set this and SEED."""
SEED = int(os.environ.get("SEED", "6"))
TURN = "peek\nvolley\nstep\nvolley\ndone"
PBEM = (*TOY_PBEM[:2], TOY_PBEM[2].replace("import toy", "import forking as toy"))


class Pair:
    def __init__(self, stack, folder):
        self.stack, self.folder = stack, folder
        self.notary = stack.enter_context(notary_process(folder))
        self.host = self._serve()

    def _serve(self):
        environment = os.environ | {"PBEM_NOTARY_URL": self.notary.url}
        return self.stack.enter_context(serving(command=PBEM, env=environment))

    def kill(self, name):
        process = getattr(self, name).process
        process.kill()
        process.wait()

    def revive(self):
        if self.notary.process.poll() is not None:
            self.notary = self.stack.enter_context(notary_process(self.folder, self.notary.port))
        if self.host.process.poll() is not None:
            self.host = self._serve()


def test_the_game_finishes_and_verifies_whoever_is_killed_whenever(open_host, tmp_path):
    chance = random.Random(SEED)
    victims = chance.sample(["host", "notary"] * KILLS, 2 * KILLS)
    with ExitStack() as stack:
        pair = Pair(stack, tmp_path / "notary")
        host = open_host(MODULES, notary_url=pair.notary.url)
        game = host.create("race", {"red": "host", "blue": "host"}, options={"first": "dice"})
        tokens = {seat: link.token for seat, link in host.all_links(game).items()}
        accepted, receipts = [], []

        def send(seat, text):
            """As a careful client does: the same key until there is an answer. Gives the lines left to send."""
            path, key = f"/api/v1/games/{game}/orders", {"Idempotency-Key": str(len(receipts))}
            while True:
                try:
                    answer = json.loads(pair.host.request(path, tokens[seat], {"text": text}, **key)[1])
                    break
                except (OSError, HTTPException):
                    pair.host.process.wait()
                    pair.revive()
            accepted.extend(answer["accepted"])
            receipts.append(answer["view"]["receipt"])
            return "\n".join([answer["refused"]["line"], *answer["unplayed"]]) if answer["refused"] else ""

        def due():
            return pair.host.view(game)["due"][0]["seat"]

        # Both die with the opening roll outstanding, and nobody prods them afterwards.
        send("red", "join one")
        pair.kill("notary")
        send("blue", "join two")
        assert pair.host.view(game)["status"] == "rolling"
        pair.kill("host")
        pair.revive()
        give_up = time.monotonic() + PATIENCE
        while pair.host.view(game)["status"] == "rolling":
            assert time.monotonic() < give_up
            time.sleep(0.1)

        began = time.monotonic()
        assert send(due(), TURN) == ""
        usual = time.monotonic() - began
        for victim in victims:
            seat, killer = due(), threading.Timer(chance.uniform(0, usual), pair.kill, [victim])
            killer.start()
            left = send(seat, TURN)
            killer.join()
            pair.revive()
            assert not (left and send(seat, left))
        while pair.host.view(game)["status"] != "ended":
            send(due(), "dash")
        log = pair.host.get(f"/api/v1/games/{game}/log")

    held = read_receipts(["\n".join(receipts).encode()]).receipts
    verdict = verify(log, MODULES, receipts=held)
    assert verdict.complete and verdict.games[0].notary and verdict.receipts.matched == len(set(receipts))
    logged = [event["body"]["text"] for event in as_dicts(log) if event["head"]["type"] == "order"]
    assert logged == [line for line in accepted if not line.startswith("join")]
    assert logged[: 5 * (len(victims) + 1)] == TURN.split() * (len(victims) + 1)
