"""The lines about challenges in a mail about an account. Each docstring is the line's help."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pbem.engine import registry
from pbem.engine.blocks import Block, Notes
from pbem.engine.contract import Module
from pbem.engine.orders import Order, Term, Text
from pbem.errors import BadRequest
from pbem.host.accounts.accounts import Account
from pbem.host.club.challenge_list import CHALLENGES_ON_A_PAGE, Challenge, ChallengeList
from pbem.host.club.challenge_mail import ChallengeMail, in_mail
from pbem.host.club.challenges import Challenges
from pbem.host.club.members import NEEDS_A_NAME, Members
from pbem.host.commands.account_inbox import AccountLines
from pbem.host.commands.games_by_mail import read_settings
from pbem.host.creation.terms import TERMS_FIELDS, read_terms
from pbem.host.uploads.boxes import Boxes
from pbem.store.members import Member
from pbem.words import counted

_ID = Term("ID", 'a challenge\'s id, from the list that "challenges" brings')


class ListChallenges(Order, frozen=True):
    """List the games for which members seek players."""

    syntax = "challenges [{page}]"
    page: int = 1


class PostChallenge(Order, frozen=True):
    """Seek players. Give a new game's settings, and if you like seat=YOURS, fill=OPTIONAL,SEATS and note="WORDS"."""

    syntax = "post challenge {module} [{settings}]"
    module: Annotated[str, Term("MODULE", 'a name from the list that "modules" brings')]
    settings: Text = ""


class AcceptChallenge(Order, frozen=True):
    """Take a seat in a challenge. If several are free, name one, or say any."""

    syntax = "accept challenge {id} [{seat}]"
    id: Annotated[str, _ID]
    seat: Annotated[str, Term("SEAT", 'a free seat, or "any"')] = ""


class WithdrawChallenge(Order, frozen=True):
    """Withdraw your challenge, or give up your seat in one that is not yet full."""

    syntax = "withdraw challenge {id}"
    id: Annotated[str, _ID]


class RepostChallenge(Order, frozen=True):
    """Post one of your closed challenges again."""

    syntax = "repost challenge {id}"
    id: Annotated[str, _ID]


class AnnounceChallenges(Order, frozen=True):
    """Choose whether you are told of new challenges by mail."""

    syntax = "announce challenges {wanted}"
    wanted: Literal["on", "off"]


@dataclass(frozen=True)
class ChallengeLines:
    modules: Mapping[str, Module]
    members: Members
    boxes: Boxes
    challenges: Challenges
    listed: ChallengeList
    mail: ChallengeMail

    def lines(self) -> AccountLines:
        return {
            ListChallenges: self._list,
            PostChallenge: self._post,
            AcceptChallenge: self._accept,
            WithdrawChallenge: self._withdraw,
            RepostChallenge: self._repost,
            AnnounceChallenges: self._announce,
        }

    def _member(self, account: Account) -> Member:
        if member := self.members.of(account):
            return member
        raise BadRequest(f'{NEEDS_A_NAME} Send "set name" and your name, and this line below it.')

    def _list(self, account: Account, line: ListChallenges) -> Sequence[Block]:
        member, listed = self._member(account), self.listed
        pages = max(1, -(-listed.count() // CHALLENGES_ON_A_PAGE))
        if not 1 <= line.page <= pages:
            raise BadRequest(f"The list of challenges has {counted(pages, 'page')}.")
        blocks = [in_mail(each, member.id) for each in listed.newest((line.page - 1) * CHALLENGES_ON_A_PAGE)]
        blocks = blocks or [Notes("Open challenges", ('There are none. To seek players, use "post challenge".',))]
        if line.page < pages:
            blocks.append(Notes("Older ones", (f'For more, send "challenges {line.page + 1}".',)))
        closed = [each for each in listed.of(member) if each.why_closed] if line.page == 1 else []
        return [*blocks, *([Notes("Yours that have closed", tuple(map(_outcome, closed)))] if closed else [])]

    def _post(self, account: Account, line: PostChallenge) -> Sequence[Block]:
        self._member(account)
        module, given = registry.find(line.module, self.modules), read_settings(line.settings)
        options = {each.key: given.pop(each.key) for each in module.options if each.key in given}
        fields = {name: given.pop(name) for name in TERMS_FIELDS if name in given}
        seat, fill, note = (given.pop(name, "") for name in ("seat", "fill", "note"))
        if given:
            raise BadRequest(
                f'"{next(iter(given))[:40]}" is no setting of a challenge to {module.title}. '
                f'Choose your own seat with seat=NAME. For the other settings, send "modules {module.id}".'
            )
        terms = read_terms(self.boxes, module, account.id, options, fields)
        return _posted(self.challenges.post(account, terms, seat, fill.replace(",", " ").split(), note))

    def _accept(self, account: Account, line: AcceptChallenge) -> Sequence[Block]:
        member, taken = self._member(account), self.challenges.take(account, line.id, line.seat)
        if taken.game:
            said = f"The game has the id {taken.game}. Each player gets an invitation, and joins by replying to it."
        else:
            said = "You have a seat. You will get an invitation when all are filled."
        return Notes("Done", (said,)), in_mail(taken, member.id)

    def _withdraw(self, account: Account, line: WithdrawChallenge) -> str:
        self._member(account)
        return self.challenges.withdraw(account, line.id)

    def _repost(self, account: Account, line: RepostChallenge) -> Sequence[Block]:
        self._member(account)
        return _posted(self.challenges.repost(account, line.id))

    def _announce(self, account: Account, line: AnnounceChallenges) -> str:
        self._member(account)
        return self.mail.subscribe(account, wanted=line.wanted == "on")


def _posted(challenge: Challenge) -> Sequence[Block]:
    said = f"Your challenge is open, with the id {challenge.id}. You will get an invitation when it is taken."
    return Notes("Done", (said,)), in_mail(challenge, challenge.poster.id)


def _outcome(challenge: Challenge) -> str:
    game = f" Its game is {challenge.game}." if challenge.game else ""
    return f"{challenge.title}, id {challenge.id}: {challenge.why_closed}{game}"
