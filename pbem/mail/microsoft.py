"""Signs in to Outlook or Microsoft 365 with a device code, and renews access tokens from that sign-in."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from pbem.host import Settings, write_private
from pbem.mail.login_errors import NoToken, SignInNeeded, shortened

REQUEST_SECONDS = 20

_SCOPES = ["https://outlook.office.com/IMAP.AccessAsUser.All", "https://outlook.office.com/SMTP.Send"]
_RENEWED_EARLY_SECONDS = 300
"""So that a token outlasts the longest connection."""
_PASSING_ERRORS = ("temporarily_unavailable", "server_error")
_SIGN_IN = 'Run "pbem mail signin" on the computer that pbem runs on. Mail waits until then.'
_CHECK_APPLICATION = (
    "Check PBEM_OAUTH_CLIENT_ID and PBEM_OAUTH_TENANT, and that the application allows public client flows."
)


def sign_in(settings: Settings, show: Callable[[str, str], object]) -> str:
    """Calls `show` with a web address and the code to type there, and waits. Gives the account that signed in.

    An earlier sign-in stays until this one has succeeded.
    """
    cache = _msal().SerializableTokenCache()
    with _application(settings, cache) as application:
        flow = application.initiate_device_flow(_SCOPES)
        if "user_code" not in flow:
            raise NoToken(f"Microsoft gave no code to sign in with: {_reason(flow)} {_CHECK_APPLICATION}")
        show(shortened(flow["verification_uri"]), shortened(flow["user_code"]))
        answer = application.acquire_token_by_device_flow(flow)
        accounts = application.get_accounts()
    if answer.get("error") in ("authorization_pending", "slow_down", "expired_token"):
        raise NoToken("The code ran out before anybody had signed in with it. Start again for a new one.")
    if "access_token" not in answer or not accounts:
        advice = _CHECK_APPLICATION if answer.get("error") == "invalid_client" else "Start again, and accept."
        raise NoToken(f"Microsoft did not sign you in: {_reason(answer)} {advice}")
    _save(settings, cache.serialize())
    return shortened(accounts[0]["username"])


def access_token(settings: Settings, *, renew: bool) -> tuple[str, float]:
    """A token, and for how many seconds to use it. With `renew`, never the one that is stored."""
    cache, stored = _msal().SerializableTokenCache(), _stored(settings)
    if not stored:
        raise SignInNeeded(f"pbem is not signed in to Microsoft. {_SIGN_IN}")
    try:
        msgspec.json.decode(stored, type=dict[str, dict[str, dict[str, Any]]])  # msal would take any JSON
        cache.deserialize(stored)
    except msgspec.DecodeError:
        raise SignInNeeded(f"{sign_in_file(settings)} is damaged. {_SIGN_IN}") from None
    with _application(settings, cache) as application:
        account = next(iter(application.get_accounts()), None)
        answer = application.acquire_token_silent_with_error(_SCOPES, account, force_refresh=renew) or {}
    if cache.has_state_changed and _stored(settings) == stored:  # the host may have signed in anew meanwhile
        _save(settings, cache.serialize())
    if "access_token" in answer:
        return answer["access_token"], answer["expires_in"] - _RENEWED_EARLY_SECONDS
    if answer.get("error") in _PASSING_ERRORS:
        raise NoToken(f"Microsoft gives no token just now, and pbem will ask again: {_reason(answer)}")
    raise SignInNeeded(f"Microsoft wants a new sign-in. {_SIGN_IN} {_reason(answer) if answer else ''}".strip())


def _msal() -> ModuleType:
    try:
        import msal
    except ImportError:
        advice = "In pbem's folder, run: pip install '.[microsoft]'"
        raise SignInNeeded(f"Signing in to Microsoft needs the package msal. {advice}") from None
    module: ModuleType = msal
    return module


@contextmanager
def _application(settings: Settings, cache: object) -> Iterator[Any]:
    """Any failure to talk to Microsoft within the block is a `NoToken`. The library's own words may quote an answer."""
    if not settings.oauth_client_id:
        raise SignInNeeded("PBEM_OAUTH_CLIENT_ID is not set. It names the application that you register at Microsoft.")
    try:
        yield _msal().PublicClientApplication(
            settings.oauth_client_id,
            authority=f"https://login.microsoftonline.com/{settings.oauth_tenant}",
            token_cache=cache,
            timeout=REQUEST_SECONDS,
            instance_discovery=False,
        )
    except OSError:
        raise NoToken("Microsoft's sign-in service cannot be reached. Check this computer's connection.") from None
    except (ValueError, RuntimeError):
        raise NoToken(
            "Microsoft's sign-in service gave no usable answer. If that lasts, check PBEM_OAUTH_TENANT."
        ) from None


def _reason(answer: Mapping[str, Any]) -> str:
    """Microsoft's first line has its error's number and words. Identifiers for its support staff follow."""
    words = str(answer.get("error_description") or answer.get("error") or "no reason given")
    return f'"{shortened(words.splitlines()[0].partition(" Trace ID:")[0])}"'


def sign_in_file(settings: Settings) -> Path:
    """Private, like the keys beside it. It opens the whole mailbox and is easily made again, so no backup has it."""
    return settings.home / "keys" / "microsoft.json"


def _stored(settings: Settings) -> str:
    try:
        return sign_in_file(settings).read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise NoToken(f"{sign_in_file(settings)} cannot be read: {error.strerror}.") from None


def _save(settings: Settings, cache: str) -> None:
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(sign_in_file(settings), cache.encode())
    except OSError as error:
        raise NoToken(f"{sign_in_file(settings)} cannot be written: {error.strerror}.") from None
