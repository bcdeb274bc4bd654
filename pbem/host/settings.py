"""A host's settings: environment variables first, then `pbem.toml` in the data folder."""

import difflib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import PlainValidator, ValidationError, ValidationInfo, create_model, field_validator
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from pbem.engine.tomlfile import BadToml, read_toml
from pbem.errors import Misconfigured
from pbem.host.setting_values import (
    Imap,
    Smtp,
    read_base_url,
    read_client_id,
    read_command,
    read_database,
    read_folder,
    read_imap,
    read_mail_from,
    read_mail_limit,
    read_notary_url,
    read_proxy,
    read_quota,
    read_rate_limits,
    read_registration,
    read_smtp,
    read_tenant,
    read_webhook_hosts,
)
from pbem.store.address import Postgres

MAX_SETTING = 4000

_RENAMED = {"database": "database_url", "smtp": "smtp_url", "imap": "imap_url", "open_registration": "registration"}
"""The fields of `Settings` that users know by another name."""


@dataclass(frozen=True)
class Settings:
    """Each field but `home` is a setting, with the function that reads its text."""

    home: Path
    database: Annotated[Path | Postgres | None, PlainValidator(read_database)] = None
    """None for the usual file in the data folder."""
    base_url: Annotated[str | None, PlainValidator(read_base_url)] = None
    mail_from: Annotated[tuple[str, str], PlainValidator(read_mail_from)] = ("", "turns@localhost")
    """A name, which may be empty, and an address."""
    smtp: Annotated[Smtp | None, PlainValidator(read_smtp)] = None
    imap: Annotated[Imap | None, PlainValidator(read_imap)] = None
    oauth_command: Annotated[tuple[str, ...], PlainValidator(read_command)] = field(default=(), repr=False)
    """A program that prints an access token, and its arguments."""
    oauth_client_id: Annotated[str | None, PlainValidator(read_client_id)] = None
    """The application under which the host has signed in to Microsoft."""
    oauth_tenant: Annotated[str, PlainValidator(read_tenant)] = "common"
    mail_per_day: Annotated[float | None, PlainValidator(read_mail_limit)] = None
    """The most mails that pbem sends in 24 hours. Infinite if that is off, and None to go by the provider."""
    mail_per_minute: Annotated[float | None, PlainValidator(read_mail_limit)] = None
    plus_addressing: bool = True
    """Whether mail to `name+anything@` reaches the mailbox of `name@`."""
    mail_pictures: bool = True
    """Whether mails carry the map as a picture, which is most of the cost of writing one."""
    open_registration: Annotated[bool, PlainValidator(read_registration)] = False
    """Whether an address that nobody has invited may sign in."""
    proxy: Annotated[str | None, PlainValidator(read_proxy)] = None
    """The IP address whose word on a client's address is believed."""
    notary_url: Annotated[str | None, PlainValidator(read_notary_url)] = None
    rate_limits: Annotated[float, PlainValidator(read_rate_limits)] = 1
    """What every limit on a client's requests is multiplied by. Infinite if they are off."""
    quota_mb: Annotated[int, PlainValidator(read_quota)] = 1000
    """How much each account but the host's may keep in boxes and other uploads."""
    backup_folder: Annotated[Path | None, PlainValidator(read_folder)] = None
    """Where a server or worker keeps a backup of each day."""
    webhook_hosts: Annotated[tuple[str, ...], PlainValidator(read_webhook_hosts)] = ()
    """The servers that webhooks may use beside the services' own: each a name, with its port unless that is 443."""

    @property
    def usual_database(self) -> Path:
        return self.home / "pbem.db"

    @property
    def maildir(self) -> Path:
        return self.home / "mail"


Changes = Mapping[str, str | None]
"""New values for `pbem.toml`, by their names there. None takes a setting out."""


def usual_data_folder() -> Path:
    return platformdirs.user_data_path("pbem", appauthor=False)


def data_folder() -> Path:
    return Path(_bare(os.environ.get("PBEM_HOME", "")) or usual_data_folder()).expanduser().absolute()


def from_environment() -> dict[str, str]:
    """The settings that variables give, by their names in the file."""
    return {name: value for name in _NAMES if (value := _bare(os.environ.get(_variable(name), "")))}


def load_settings(home: Path | None = None, changes: Changes | None = None) -> Settings:
    """With `changes`, the settings as they would be once those were saved."""
    home, changes = home or data_folder(), changes or {}
    file = home / "pbem.toml"
    values: dict[str, Any] = _read(file) | {_variable(name): value for name, value in changes.items()}
    try:
        given = _Given(**{variable: value for variable, value in values.items() if value is not None})
    except ValidationError as errors:
        error = errors.errors()[0]
        name = setting_name(variable := str(error["loc"][0]))
        source = variable if name in from_environment() else name if name in changes else f"{name} in {file}"
        reason = error["ctx"]["error"] if error["type"] == "value_error" else 'must be "yes" or "no".'
        raise Misconfigured(f"{source} {reason}") from None  # never the value itself: it may hold a password
    chosen = {_NAMES[name].name: getattr(given, name) for name in given.model_fields_set}
    chosen |= {name: home / path for name, path in chosen.items() if isinstance(path, Path)}
    settings = Settings(home, **chosen)
    _check_logins(settings)
    return settings


def _check_logins(settings: Settings) -> None:
    if settings.oauth_command and settings.oauth_client_id:
        raise Misconfigured("PBEM_OAUTH_COMMAND and PBEM_OAUTH_CLIENT_ID are two ways to get a token. Set only one.")
    for variable, server in (("PBEM_SMTP_URL", settings.smtp), ("PBEM_IMAP_URL", settings.imap)):
        if server and server.user and not (server.password or settings.oauth_command or settings.oauth_client_id):
            raise Misconfigured(
                f"{variable} has a user but no password. Add the password, or to log in with OAuth set "
                "PBEM_OAUTH_CLIENT_ID or PBEM_OAUTH_COMMAND."
            )


def _bare(value: str) -> str:
    """Some ways of setting a variable leave its quotes in."""
    value = value.strip()
    quoted = re.fullmatch(r'"([^"]*)"|\'([^\']*)\'', value)
    return (quoted[1] or quoted[2] or "").strip() if quoted else value


def setting_name(key: str) -> str:
    """The usual spelling of a key in the file, or of a variable."""
    return key.lower().replace("-", "_").removeprefix("pbem_")


def _variable(name: str) -> str:
    return f"PBEM_{name.upper()}"


def _read(file: Path) -> dict[str, Any]:
    """The file's values that are not empty, by their variables' names."""
    try:
        table = read_toml(file)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise Misconfigured(f"{file} cannot be read: {error.strerror}.") from None
    except BadToml as error:
        example = 'base_url = "https://turns.example.org"'
        raise Misconfigured(f"{file} {error} A line looks like this: {example}") from None
    names = list(map(setting_name, table))
    for key, name in zip(table, names, strict=True):
        if name == "home":
            raise Misconfigured(f"{file} cannot move the folder that it is in. Set PBEM_HOME instead.")
        if name not in _NAMES:
            close = difflib.get_close_matches(name[:40], _NAMES, n=1)
            advice = f'Did you mean "{close[0]}"?' if close else f"The settings are {', '.join(_NAMES)}."
            raise Misconfigured(f'{file} has "{key[:40]}", which is no setting. {advice}')
        if names.count(name) > 1:
            raise Misconfigured(f"{file} sets {name} twice.")
    return {_variable(setting_name(key)): value for key, value in table.items() if str(value).strip()}


class _Environment(EnvSettingsSource):
    def prepare_field_value(self, field_name: str, field: FieldInfo, value: Any, value_is_complex: bool) -> str | None:
        """An empty variable counts as not set, and none holds JSON."""
        return _bare(value or "") or None


class _Sources(BaseSettings):
    """Takes settings, as text, from the environment and the file."""

    model_config = SettingsConfigDict(alias_generator=_variable, case_sensitive=True, validate_default=False)

    @field_validator("*", mode="before")
    @classmethod
    def _as_text(cls, value: object, info: ValidationInfo) -> str:
        unquoted = ("plus_addressing", "mail_pictures", "rate_limits", "quota_mb", "mail_per_day", "mail_per_minute")
        if not isinstance(value, str) and info.field_name not in unquoted:
            raise ValueError("must be text in quotes.")
        if len(text := str(value).strip()) > MAX_SETTING:
            raise ValueError(f"can have at most {MAX_SETTING:,} characters.")
        return text

    @classmethod
    def settings_customise_sources(cls, settings_cls: type[BaseSettings], *_: Any, **sources: Any) -> tuple[Any, ...]:
        """The environment outranks the file, whose values come as arguments."""
        return _Environment(settings_cls), sources["init_settings"]


_NAMES: dict[str, Any] = {_RENAMED.get(each.name, each.name): each for each in fields(Settings) if each.name != "home"}
_TYPES: dict[str, Any] = {name: (each.type, None) for name, each in _NAMES.items()}
_Given = create_model("_Given", __base__=_Sources, **_TYPES)
"""The settings that the user gave, under the user's names."""
