"""Leaves out of an update of the game's page the elements that the browser already has.

Each fragment, such as a stack or a form, carries a digest of all that it was drawn from. The page's script
(`game-fragments.js`) keeps the fragments, and sends their digests with its next request. An unchanged one is then
neither drawn nor sent: a stub stands in its place, which the script fills. The server stores nothing, and only ever
names a fragment that it would have sent to this visitor.
"""

import re
from base64 import urlsafe_b64encode
from collections.abc import Callable
from hashlib import blake2s

from flask import g, request
from jinja2.runtime import Macro
from markupsafe import Markup

_HELD = "Page-Has"
"""The header with the digests, separated by spaces. Only a request that has it gets stubs."""
_END_OF_TAG = re.compile("(?=/?>)")


def fragment(macro: Macro, *values: object, **renewed: object) -> Markup:
    """Calls a macro that draws one element from `values` alone. The script must keep what is `renewed` up to date."""
    return _unless_held(repr((macro.name, values)), lambda: macro(*values, **renewed))


def svg_fragment(element: str) -> Markup:
    """Makes a fragment of an element that is drawn already."""
    return _unless_held(element, lambda: element)


def _unless_held(source: str, draw: Callable[[], str]) -> Markup:
    digest = urlsafe_b64encode(blake2s(source.encode(), digest_size=9).digest()).decode()
    if "fragments" not in g:
        g.fragments = set(request.headers[_HELD].split()) if _HELD in request.headers else None
    if g.fragments is not None:
        if digest in g.fragments:
            return Markup(f'<template data-held="{digest}"></template>')
        g.fragments.add(digest)  # a list of places, for one, is the same in many forms
    return Markup(_END_OF_TAG.sub(f' data-digest="{digest}"', draw(), count=1))
