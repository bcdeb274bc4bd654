"""Keeps all the players at it, each in a thread, and counts what they meet."""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.faults.players import Player
from tests.faults.site import wait_until

_MOST_PLAYERS = 200


class Crowd:
    def __init__(self, site, players, seed):
        self.site, self.players, self._seed = site, players, seed
        self.given_up, self.usual_delivery, self._at_ease = False, None, False
        self._events, self._stopping, self._playing = [], threading.Event(), []
        self._pool = ThreadPoolExecutor(_MOST_PLAYERS)

    @property
    def tally(self):
        return Counter(self._events.copy())

    def count(self, event):
        self._events.append(event)

    @contextmanager
    def playing(self):
        """At its end, each player sees through the message in hand."""
        with self._pool:
            try:
                for player in self.players:
                    self._set_going(player)
                self.wait_for("answered", 2 * len(self.players))
                yield
                self.wait_for("answered", 2 * len(self.players))
                self._stopping.set()
                wait_until(lambda: all(each.done() for each in self._playing), "the last answers")
            finally:
                self._stopping.set()
                self.given_up = True
        for each in self._playing:
            each.result()

    def add(self, player):
        self.players.append(player)
        self._set_going(player)

    def wait_for(self, event, more):
        goal = self._events.count(event) + more
        self.wait_until(lambda: self._events.count(event) >= goal, f"{more} more {event}")

    def wait_until(self, condition, what):
        def reached():
            for each in self._playing:
                if each.done():
                    each.result()
            return condition()

        wait_until(reached, what)

    def wait_at_ease(self, condition, what):
        """The API's racers rest meanwhile, since on a slow machine they would queue mail faster than it goes."""
        self._at_ease = True
        self.wait_until(condition, what)
        self._at_ease = False

    def _set_going(self, player):
        self._playing.append(self._pool.submit(self._play, player, random.Random(f"{self._seed} {len(self._playing)}")))

    def _play(self, player, chance):
        while not (self._stopping.wait(chance.uniform(0, 0.02)) or player.finished):
            if not (self._at_ease and type(player) is Player):
                player.act(self, chance)
