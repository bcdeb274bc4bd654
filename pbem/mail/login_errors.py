"""How a login to a mail server can fail, in words for the host. None holds a secret, even if a server repeats it."""

from base64 import b64encode

from pbem.words import on_one_line

APP_PASSWORD = "Many providers want an app password here, not the account's own."

_LONGEST = 250


class NoToken(Exception):
    """No access token can be had just now, so the mail server was not asked."""


class SignInNeeded(NoToken):
    """None will be had until the host does something, so there is no use in asking often."""


class TokenRefused(Exception):
    """The mail server refused a token, which may only have expired."""


def xoauth2(user: str, token: str) -> str:
    """What a client sends to log in with a token."""
    return f"user={user}\1auth=Bearer {token}\1\1"


def sanitised(words: bytes | str, user: str, secret: str) -> str:
    """The server's words on one line, without the password or token, which some repeat as they received it."""
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    if secret:
        as_sent = (b64encode(each.encode()).decode() for each in (f"\0{user}\0{secret}", xoauth2(user, secret), secret))
        for form in (*as_sent, secret):
            text = text.replace(form, "...")
    return shortened(text)


def shortened(text: str) -> str:
    return on_one_line(text)[:_LONGEST]
