"""What the players may change at set-up: the figures that a game's document lacks, and its dice tables."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

import msgspec

from pbem.engine.errors import Malformed, SetupError
from pbem.games.umpire.dice_tables import DiceTable, Provenance
from pbem.games.umpire.words import listed

T = TypeVar("T")

MARKS: dict[Provenance, str] = {"document": "", "ours": " (ours)", "players": " (set by the players)"}


class DataStruct(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Base of what a data file holds. It is also the `data_type` of a game with only settings and tables."""


@dataclass(frozen=True)
class ValueType(Generic[T]):
    read: Callable[[str], T]
    """Parses a typed value, or raises `Malformed` to say what is wanted."""
    choices: tuple[str, ...] = ()
    wordings: Mapping[str, str] = field(default_factory=dict)
    """The page's wording of a choice, in lower case, mapped to the choice itself."""

    def as_logged(self, text: str) -> str:
        """A value as the page shows it, turned into one that `read` takes. Any other text is left as it is."""
        unmarked = next((text.removesuffix(mark) for mark in MARKS.values() if mark and text.endswith(mark)), text)
        return self.wordings.get(" ".join(bare(unmarked).replace(",", " ").split()), unmarked)


def number(least: int, most: int) -> ValueType[int]:
    def read(text: str) -> int:
        digits = bare(text).removeprefix("-")
        if digits.isascii() and digits.isdigit() and len(digits) < 10 and least <= int(bare(text)) <= most:
            return int(bare(text))
        raise Malformed(f"It must be a whole number from {least} to {most}.")

    return ValueType(read)


def choice(*words: str, wordings: Mapping[str, str] | None = None) -> ValueType[str]:
    def read(text: str) -> str:
        if bare(text) in words:
            return bare(text)
        raise Malformed(f"It must be {listed(words, 'or')}.")

    return ValueType(read, words, wordings or {})


def bare(text: str) -> str:
    """A typed value without its comment, quotes and capitals."""
    return text.partition("#")[0].strip(" \t\"'“”.").lower()


def _yes(text: str) -> bool:
    word = {"on": "yes", "true": "yes", "off": "no", "false": "no"}.get(bare(text), text)
    return choice("yes", "no").read(word) == "yes"


def _landmark(text: str) -> str:
    if 1 <= len(landmark := text.strip(' "“”.')) <= 40:
        return landmark
    raise Malformed("Name an edge of the table, or a landmark, in up to 40 characters.")


YES_OR_NO = ValueType(_yes, ("yes", "no"))


@dataclass(frozen=True)
class Setting(Generic[T]):
    """A value that the players agree at set-up. Its default is in the game's `settings.toml`, under its key."""

    key: str
    label: str
    kind: ValueType[T]
    ours: bool = False
    """Whether the default is our invention rather than the source's. Players are told so."""
    amendable: bool = True
    """False for what is only read as play begins."""


@dataclass(frozen=True)
class Amendable:
    """A figure of the state that `report amend` can correct. Both sides must be able to see it."""

    key: str
    label: str
    kind: ValueType[Any]
    put: Callable[[Any], None]
    now: int | str | None = None
    """Its present value. With None, it is left out of reports of a fall, and no correction is requested for it."""

    @classmethod
    def attribute(cls, key: str, label: str, kind: ValueType[Any], owner: object, name: str) -> "Amendable":
        """The figure that is held in one attribute of a part of the state."""
        return cls(key, label, kind, partial(setattr, owner, name), getattr(owner, name))

    @property
    def text(self) -> str:
        return ("yes" if self.now else "no") if isinstance(self.now, bool) else str(self.now)


TWELVE = Setting("twelve", "A random direction is a d12 on a clock face, with 12 to", ValueType(_landmark), ours=True)
SILENCE = Setting("silence", "A report is confirmed when the clock runs out on it", YES_OR_NO)


def read_value(key: str, kind: ValueType[T], text: str) -> T:
    try:
        return kind.read(text)
    except Malformed as error:
        raise Malformed(f'{key} cannot be "{text[:40]}". {error}') from None


def _table(key: str, raw: object) -> DiceTable:
    try:
        return msgspec.convert(raw, DiceTable).checked()
    except (Malformed, msgspec.ValidationError) as error:
        raise Malformed(f"In tables.toml, [{key}]: {error}") from None


@dataclass(frozen=True)
class AgreedSettings:
    declared: Mapping[str, Setting[Any]]
    defaults: Mapping[str, str]
    tables: Mapping[str, DiceTable]
    changed: Mapping[str, str]

    @classmethod
    def load(cls, declared: Sequence[Setting[Any]], defaults: object, tables: object) -> "AgreedSettings":
        """Reads and checks the defaults and the dice tables in a game's data, or raises `SetupError`."""
        try:
            given = {SILENCE.key: "no"} | msgspec.convert(defaults, dict[str, Any])
            known = {setting.key: setting for setting in (*declared, SILENCE)}
            for key in sorted(known.keys() ^ given.keys()):
                raise Malformed(f'The setting "{key}" is {"missing" if key in known else "unknown"}.')
            for key, setting in known.items():
                if not isinstance(given[key], str | int):
                    raise Malformed(f'The setting "{key}" must be a whole number, or text in quotes.')
                read_value(key, setting.kind, str(given[key]))
            checked = {key: _table(key, raw) for key, raw in sorted(msgspec.convert(tables, dict[str, Any]).items())}
        except (Malformed, msgspec.ValidationError) as error:
            raise SetupError(f"The settings or dice tables cannot be used. {error}") from None
        return cls(known, {key: str(given[key]) for key in known}, checked, {})

    def expect_tables(self, wanted: Mapping[str, Collection[str]]) -> None:
        for key, outcomes in wanted.items():
            if key not in self.tables:
                raise SetupError(f'The dice table "{key}" is missing.')
            if set(self.tables[key].outcomes) != set(outcomes):
                raise SetupError(
                    f'In the dice table "{key}", the keys of the outcomes must stay {listed([*outcomes])}.'
                )
        for key in self.tables:
            if key not in wanted:
                raise SetupError(f'The dice table "{key}" is unknown. The game has: {", ".join(wanted) or "none"}.')

    def with_changes(self, changed: Mapping[str, str]) -> "AgreedSettings":
        return AgreedSettings(self.declared, self.defaults, self.tables, changed)

    def __getitem__(self, setting: Setting[T]) -> T:
        return setting.kind.read(self.text(setting.key))

    def text(self, key: str) -> str:
        return self.changed.get(key, self.defaults[key]) if key in self.declared else self.table(key).bands

    def table(self, key: str) -> DiceTable:
        if key in self.changed:
            return msgspec.structs.replace(self.tables[key], bands=self.changed[key], origin="players")
        return self.tables[key]

    def origin(self, key: str) -> Provenance:
        if key in self.tables:
            return self.table(key).origin
        return "players" if key in self.changed else "ours" if self.declared[key].ours else "document"

    def mark(self, setting: Setting[Any]) -> str:
        """The suffix shown after a setting's value: nothing, ` (ours)`, or a note that the players chose it."""
        return MARKS[self.origin(setting.key)]

    @property
    def clock_face(self) -> str:
        """Says where 12 o'clock points, in a game that declares `TWELVE`."""
        return f"12 is {self[TWELVE]}{self.mark(TWELVE)}"

    def changing(self, key: str, text: str) -> dict[str, str]:
        """The players' changes with this one added. Raises `Malformed` for an unknown key or a bad value."""
        text = " ".join(text.split())
        if key in self.tables:
            bands = msgspec.structs.replace(self.tables[key], bands=text).checked().read()
            usual = bands == self.tables[key].read()
        elif key in self.declared:
            kind = self.declared[key].kind
            usual = read_value(key, kind, text) == kind.read(self.defaults[key])
        else:
            raise Malformed(
                f'There is no setting "{key[:40]}". There are: {", ".join([*self.declared, *self.tables])}.'
            )
        others = {other: value for other, value in self.changed.items() if other != key}
        return others if usual else others | {key: text}
