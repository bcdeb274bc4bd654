"""Queues notices for the club's channel, which is a webhook of the site's own."""

from datetime import datetime

import msgspec

from pbem.store import webhooks
from pbem.store.database import Transaction
from pbem.store.webhooks import WebhookRow

CLUB = "club"
"""The owner of that webhook, and the kind of its notices."""


class WebhookNotice(msgspec.Struct, frozen=True):
    """What is posted to a webhook. Title and text are plain, and may hold anything that users typed."""

    title: str
    text: str
    path: str = ""
    """The page of the site that it links to."""


def has_channel(tx: Transaction) -> bool:
    return (row := tx.get(WebhookRow, CLUB)) is not None and not row.off


def post_to_club(tx: Transaction, title: str, text: str, path: str, now: datetime) -> None:
    """Say only what anybody may know. It takes no lock, and does nothing if the site has no channel."""
    if has_channel(tx):
        webhooks.queue(tx, CLUB, CLUB, now, contents=msgspec.msgpack.encode(WebhookNotice(title, text, path)))
