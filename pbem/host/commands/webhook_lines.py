"""The lines of an account mail that look after a webhook. Each docstring is the line's help."""

import re

from pbem.engine.orders import Order, Text
from pbem.host.commands.account_inbox import AccountLines
from pbem.host.webhooks.choices import Webhooks, WebhookStatus
from pbem.host.wording.clocks import moment_text

_REPEATED_AS_A_LINK = re.compile(r"\s*<[^<>]*>\.?$")
"""What mail programs add to a typed URL."""


class ShowWebhook(Order, frozen=True):
    """See how your webhook is doing. In these four lines, "club" is for the host, and means the club's channel."""

    syntax = "show [{club}] webhook"
    club: bool = False


class SetWebhook(Order, frozen=True):
    """Get notices on Discord, Slack or ntfy too. Give the webhook's URL."""

    syntax = "set [{club}] webhook {url}"
    url: Text
    club: bool = False

    @property
    def typed_url(self) -> str:
        return _REPEATED_AS_A_LINK.sub("", self.url) or self.url


class TryWebhook(Order, frozen=True):
    """Post a test to your webhook, and switch it on if it was off."""

    syntax = "test [{club}] webhook"
    club: bool = False


class RemoveWebhook(Order, frozen=True):
    """Have your webhook forgotten."""

    syntax = "remove [{club}] webhook"
    club: bool = False


def webhook_lines(webhooks: Webhooks) -> AccountLines:
    return {
        SetWebhook: lambda account, line: webhooks.set(account, line.typed_url, club=line.club),
        TryWebhook: lambda account, line: webhooks.test(account, club=line.club),
        RemoveWebhook: lambda account, line: webhooks.remove(account, club=line.club),
        ShowWebhook: lambda account, line: _status_text(webhooks.status(account, club=line.club)),
    }


def _status_text(status: WebhookStatus | None) -> str:
    if not status:
        return "No webhook is set."
    last = status.delivered_at and moment_text(status.delivered_at.isoformat(), "UTC")
    told = (
        f"The webhook ({status.label}) is {'switched off' if status.off else 'on'}.",
        status.trouble,
        f"The last notice was delivered on {last}." if last else "Nothing has been delivered yet.",
    )
    return " ".join(filter(None, told))
