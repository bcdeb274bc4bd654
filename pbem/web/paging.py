"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from flask import request

_LAST_PAGE = 10**6

_T = TypeVar("_T")


@dataclass(frozen=True)
class Page(Generic[_T]):
    items: Sequence[_T]
    number: int
    count: int
    start: int
    """How many items the pages before it hold."""


def page_number(parameter: str = "page") -> int:
    """The page that is asked for, of a list whose length is not known yet."""
    return min(max(1, request.args.get(parameter, 1, type=int)), _LAST_PAGE)


def page_of(items: Sequence[_T], size: int, *, last_by_default: bool = False) -> Page[_T]:
    """The page that `?page=` names, or the nearest that there is."""
    count = max(1, -(-len(items) // size))
    number = min(max(1, request.args.get("page", count if last_by_default else 1, type=int)), count)
    start = (number - 1) * size
    return Page(items[start : start + size], number, count, start)
