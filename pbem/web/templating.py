"""Registers the functions, filters and tests that templates may call, but for those that one page's file adds."""

from datetime import datetime
from zoneinfo import ZoneInfo

from flask import Flask, session
from markupsafe import Markup

from pbem.audit.keys import fingerprint
from pbem.engine.blocks import Grid, HexMap, Tracks
from pbem.engine.contract import display_name
from pbem.engine.registry import named
from pbem.host import LINES_SHOWN, MOST_REMINDERS, WHAT_STAYS, minute_text, restore_advice, restore_notice, zones
from pbem.render import previews
from pbem.render.counters import counter_svg, side_style
from pbem.render.hexmap import map_svg
from pbem.render.overlays import swatch
from pbem.render.text import counter_text, in_words, is_reference, occupied, result_text
from pbem.web.fragments import fragment, svg_fragment
from pbem.web.order_forms import forms_by_group
from pbem.web.picks import by_verb, element_id, pick_groups, split_offers
from pbem.web.visitor import is_host, may_know
from pbem.words import counted


def install(app: Flask) -> None:
    jinja = app.jinja_env
    jinja.trim_blocks = jinja.lstrip_blocks = True
    jinja.globals.update(is_host=is_host, may_know=may_know, lasting_session=_lasting_session, fragment=fragment)
    jinja.globals.update(chat_lines_shown=LINES_SHOWN, most_reminders=MOST_REMINDERS, upgrade_keeps=WHAT_STAYS)
    jinja.globals.update(counted=counted, zones=zones, previews=previews)
    jinja.globals.update(
        pick_groups=pick_groups, split_offers=split_offers, forms_by_group=forms_by_group, element_id=element_id
    )
    jinja.filters.update(
        svg=lambda *given, **keyed: Markup(map_svg(*given, **keyed, wrap=svg_fragment)),
        face=lambda counter, style: Markup(counter_svg(counter, style)),
        side_style=side_style,
        fragment=svg_fragment,
        swatch=lambda number: Markup(swatch(number)),
        described=counter_text,
        named=named,
        display_name=display_name,
        by_verb=by_verb,
        occupied=occupied,
        in_words=in_words,
        result=result_text,
        when=_when,
        minute=minute_text,
        fingerprint=fingerprint,
        restore_notice=restore_notice,
        restore_advice=restore_advice,
    )
    jinja.tests.update(
        hexmap=lambda block: isinstance(block, HexMap),
        tracks=lambda block: isinstance(block, Tracks),
        grid=lambda block: isinstance(block, Grid),
        reference=is_reference,
    )


def _lasting_session() -> str:
    """Called by every form, so that its CSRF token is still good in a tab restored after the browser was closed."""
    if not session.permanent:
        session.permanent = True
    return ""


def _when(time: datetime, zone: str = "UTC") -> str:
    time = time.astimezone(ZoneInfo(zone))
    return f"{time.day} {time:%b %Y, %H:%M %Z}"
