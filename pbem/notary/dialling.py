"""The dial-out notary: it fetches hosts' requests from their sites, and so needs no open port.

Nothing that a site sends is printed, except ids and numbers whose form has been checked.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

import msgspec

from pbem.audit.bodies import created_of
from pbem.audit.dice_check import anchors_text
from pbem.audit.events import Event, digest, signed_text
from pbem.audit.keys import is_signed
from pbem.http_client import NoAnswer, fetch
from pbem.notary.ledger import Invitation, Ledger, LedgerUnusable, TooManyGames
from pbem.notary.polls import MAX_POLL_ANSWER, POLL_PATH, InvitationStatus, Poll, PollAnswer, Request, is_host_of
from pbem.notary.protocol import (
    BadMessage,
    LinkRequest,
    NotaryRefused,
    Registration,
    SignedRefusal,
    read_request,
    refusal_text,
)

POLL_SECONDS = 2
"""Well within the time that a player's request waits for dice."""
_DISOWNED_SECONDS = 60
"""Between polls of a site that has disowned every invitation, and so can ask for no dice until it is mended."""
_BUSY_SECONDS, _TROUBLE_SECONDS, _PATIENCE = 0.05, 10, 20

_ENDINGS = {
    "over": "is over, and needs this notary no longer.",
    "waived": "has begun with no notary, since every player joined it first.",
    "taken": "has another notary, which used an invitation first. If you did not ask anybody to, do not join.",
    "unknown": "has no invitation with this code. Copy the whole command from the game's newest mail.",
}


@dataclass
class Dialler:
    """Serves the invitations of one site."""

    ledger: Ledger
    site: str
    say: Callable[[str], None]
    refused: bool = False
    """Whether the site has turned down an invitation that was never used."""
    _answers: dict[str, str] = field(default_factory=dict)
    _checked: dict[str, str] = field(default_factory=dict)
    _said: dict[str, str] = field(default_factory=dict)
    _ask_again_at: dict[str, float] = field(default_factory=dict)

    def run(self, stopping: threading.Event) -> None:
        """Polls until the site has no invitation left. One roll often leads to another, so it then polls faster."""
        pause: float = 0
        while not stopping.wait(pause):
            try:
                if not (invitations := self._invitations()):
                    return
                if all(self._ask_again_at.get(each.code, 0) > monotonic() for each in invitations):
                    pause = POLL_SECONDS
                    continue
                pause = _BUSY_SECONDS if self.poll() else min(max(pause * 1.5, _BUSY_SECONDS), POLL_SECONDS)
            except (NoAnswer, LedgerUnusable) as error:
                cause = f"{self.site} cannot be reached ({error})." if isinstance(error, NoAnswer) else error
                self._say_once(self.site if isinstance(error, NoAnswer) else "ledger", f"{cause} Trying again.")
                pause = min(max(pause * 2, 1), _TROUBLE_SECONDS)

    def poll(self) -> bool:
        """Hands in the last answers, and works out the next. True if there was anything to do."""
        invitations, busy = self._invitations(), bool(self._answers)
        checked = [self._checked[each.code] for each in invitations if each.code in self._checked]
        statuses = self._exchange(Poll(self.ledger.key.public, [i.code for i in invitations], self._answers, checked))
        self._answers, self._ask_again_at = {}, {}
        self._say_once(self.site, f"Connected to {self.site}.")
        for invitation in invitations:
            self._attend(invitation, statuses.get(invitation.code, InvitationStatus("unknown")))
        return busy or bool(self._answers)

    def _invitations(self) -> list[Invitation]:
        return [each for each in self.ledger.invitations() if each.site == self.site]

    def _exchange(self, poll: Poll) -> dict[str, InvitationStatus]:
        body, headers = msgspec.json.encode(poll), {"Content-Type": "application/json"}
        status, answer = fetch(self.site + POLL_PATH, body, headers, seconds=_PATIENCE, most_bytes=MAX_POLL_ANSWER)
        if status != 200:
            raise NoAnswer(f"it answered with status {status}")
        try:
            return msgspec.json.decode(answer or b"", type=PollAnswer).invitations
        except (msgspec.MsgspecError, UnicodeError, RecursionError):
            raise NoAnswer("it did not answer as a pbem site does") from None

    def _attend(self, invitation: Invitation, status: InvitationStatus) -> None:
        code, game = invitation.code, status.game or invitation.code.partition("-")[0]
        if ending := _ENDINGS.get(status.state):
            self._say_once(code, f"Game {game} {ending}")
            self.refused |= not invitation.used
            if status.state == "over" or not invitation.used:  # a site that has lost its data may get it back
                self.ledger.forget(code)
            else:
                self._ask_again_at[code] = monotonic() + _DISOWNED_SECONDS
            return
        if status.created and self._checked.get(code) != game:
            self._checked[code] = game
            self._check(invitation, game, status.created)
        for request in status.requests:
            try:
                self._answers[request.id] = msgspec.json.encode(self._answer(code, request)).decode()
            except BadMessage:
                self._say_once(code, f"Game {game}: a request was not signed by the host who invited you. Ignored.")
            except TooManyGames as error:
                self._say_once(code, str(error))

    def _answer(self, code: str, request: Request) -> object:
        key, kind = self.ledger.key, Registration if request.path == "/v1/games" else LinkRequest
        asked, sig = read_request(kind, request.body.encode(), key.public)
        if not is_host_of(code, asked.host):
            raise BadMessage("another host's key")
        try:
            if isinstance(asked, Registration):
                return self.ledger.register(asked, dialled=True)
            assert isinstance(asked, LinkRequest)
            share = self.ledger.give(asked, sig)
        except NotaryRefused as refused:
            self._say_once(code, f"Game {asked.game}: REFUSED. {refused}")
            return SignedRefusal(refused.reason, key.sign(refusal_text(asked.text(key.public), refused.reason)))
        self._say_once(code, f'Game {asked.game}: gave roll {asked.n} of the audience "{asked.audience}".')
        return share

    def _check(self, invitation: Invitation, game: str, line: str) -> None:
        """Tells the player whether the game's log names this notary."""
        if receipt := _receipt_if_ours(line, game, invitation.code, self.ledger.key.public):
            self.ledger.keep(invitation._replace(used=True))
            self.say(f"Game {game}: the notary in its log is this one. Any invitation to it must have this receipt:")
            self.say(f"  {receipt}")
        else:
            self.say(f"Game {game}: WARNING: the notary in its log is NOT this one. Do not join it, or play on.")

    def _say_once(self, subject: str, text: str) -> None:
        if self._said.get(subject) != text:
            self._said[subject] = text
            self.say(text)


def _receipt_if_ours(line: str, game: str, code: str, key: str) -> str | None:
    """The receipt of a `created` that the inviting host signed, and that holds chains which `key` fixed for it."""
    try:
        event = Event.from_line(line.encode())
        created, head = created_of(event), event.head
        notary, whole = created.notary, digest(event.salt or "", event.body or {}) == head.digest
        ours = (
            (head.game, head.seq, head.type) == (game, 0, "created")
            and whole
            and is_host_of(code, created.key)
            and is_signed(created.key, signed_text(game, 0, event.hash), event.sig)
            and notary is not None
            and notary.key == key
            and is_signed(key, anchors_text(created.dice_id(game), created.key, notary.anchors), notary.sig)
        )
    except (msgspec.MsgspecError, ValueError, TypeError, RecursionError):
        return None
    return event.receipt if ours else None


def dial(ledger: Ledger, say: Callable[[str], None], stopping: Callable[[], bool]) -> bool:
    """Serves every invitation, also those added meanwhile, until none is left. False if one was turned down.

    Each site has a thread, so that a slow one holds up no other's dice.
    """
    diallers: dict[str, Dialler] = {}
    threads: dict[str, threading.Thread] = {}
    stopped = threading.Event()
    while not stopping() and (sites := {each.site for each in ledger.invitations()}):
        for site in sites - {site for site, thread in threads.items() if thread.is_alive()}:
            dialler = diallers.setdefault(site, Dialler(ledger, site, say))
            threads[site] = threading.Thread(target=dialler.run, args=[stopped], daemon=True)
            threads[site].start()
        stopped.wait(1)
    stopped.set()
    return not any(dialler.refused for dialler in diallers.values())
