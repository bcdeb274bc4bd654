"""Runs blocking work in a thread, for a caller that may stop waiting for it."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

_T = TypeVar("_T")


def in_thread(work: Callable[[], _T]) -> Future[_T]:
    """Unlike a `ThreadPoolExecutor`'s, the thread does not keep the process alive if the work hangs."""
    outcome = Future[_T]()
    Thread(target=settle, args=(outcome, work), daemon=True).start()
    return outcome


def settle(outcome: Future[_T], work: Callable[[], _T]) -> None:
    """Does the work unless it has been cancelled, and gives the future its result or its error."""
    if outcome.set_running_or_notify_cancel():
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)
