"""Settings: the packaged config.toml holds every default, and a collection's own overrides single values."""

import difflib
import math
import tomllib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from docman.errors import ConfigError

FILE_NAME = "config.toml"
TEMPLATE = """\
# Settings for this collection. Whatever is not set here has docman's default. For example:
#
# [filing]
# precision = 0.98
"""


@dataclass(frozen=True)
class Rule:
    wanted: str
    holds: Callable[[Any], bool]


Share = Annotated[float, Rule("a number between 0 and 1, such as 0.95", lambda value: 0 < value < 1)]
Seconds = Annotated[float, Rule("a number of seconds above 0", lambda value: 0 < value < math.inf)]
Count = Annotated[int, Rule("a whole number, 0 or more", lambda value: value >= 0)]
Limit = Annotated[int, Rule("a whole number above 0", lambda value: value > 0)]
Text = Annotated[str, Rule("text in quotes", lambda value: True)]
Name = Annotated[str, Rule("text in quotes that is not empty", lambda value: bool(value.strip()))]


@dataclass(frozen=True)
class TextSettings:
    language: Name


@dataclass(frozen=True)
class LearnerSettings:
    method: Literal["default", "textbook", "forest"]


@dataclass(frozen=True)
class ReviewSettings:
    spot_check_every: Limit


@dataclass(frozen=True)
class FilingSettings:
    precision: Share


@dataclass(frozen=True)
class SessionSettings:
    recall: Share
    confidence: Share


@dataclass(frozen=True)
class TopicSettings:
    seeding: Literal["k-means++", "random", "hierarchical"]
    restarts: Limit
    iterations: Limit


@dataclass(frozen=True)
class AddSettings:
    workers: Count
    max_file_mb: Limit
    max_unpacked_mb: Limit
    max_text_mb: Limit
    max_nesting: Limit
    timeout_seconds: Seconds
    ocr_languages: Text


@dataclass(frozen=True)
class NearCopySettings:
    min_overlap: Share


@dataclass(frozen=True)
class ServeSettings:
    port: Annotated[int, Rule("a port number, up to 65535", lambda value: 0 <= value < 1 << 16)]
    max_request_mb: Limit


@dataclass(frozen=True)
class StoreSettings:
    wait_seconds: Seconds


@dataclass(frozen=True)
class SyncSettings:
    review_tag: Name
    review_size: Count
    interval: Seconds
    timeout: Seconds
    retries: Count


@dataclass(frozen=True)
class Config:
    text: TextSettings
    learner: LearnerSettings
    review: ReviewSettings
    filing: FilingSettings
    session: SessionSettings
    topics: TopicSettings
    add: AddSettings
    near_copies: NearCopySettings
    serve: ServeSettings
    store: StoreSettings
    sync: SyncSettings


def packaged(name: str) -> Path:
    """A top-level file or folder of the project, which a wheel carries inside the package."""
    package = Path(__file__).parent
    return package / f"_{name}" if (package / f"_{name}").exists() else package.parent / name


def load(folder: Path | None = None) -> Config:
    """The defaults, overridden by the config.toml in `folder` if there is one."""
    values = _read(packaged(FILE_NAME))
    if folder is not None and (path := folder / FILE_NAME).exists():
        for name, value in _read(path).items():
            if name not in values:
                raise ConfigError(f"{path}: there is no setting {name!r}. {_hint(name, values)}")
            values[name] = _checked(name, value, path)
    return Config(
        **{
            section: kind(**{key: values[f"{section}.{key}"] for key in kind.__annotations__})
            for section, kind in Config.__annotations__.items()
        }
    )


def _read(path: Path) -> dict[str, Any]:
    """A file's values by their full names, such as "filing.precision"."""
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8, which TOML requires. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(
            f'{path} is not valid TOML: {error}. Write each setting as key = 0.95 or key = "text".'
        ) from None
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    values: dict[str, Any] = {}
    for section, table in tables.items():
        entries = (
            {f".{key}": value for key, value in table.items()} if isinstance(table, dict) else {"": table}
        )
        values |= {f"{section}{key}".lower().replace("-", "_"): value for key, value in entries.items()}
    return values


def _hint(name: str, known: Collection[str]) -> str:
    same_key = [full for full in known if full.rpartition(".")[2] == name.rpartition(".")[2]]
    section, key = (same_key or difflib.get_close_matches(name, known, 1, cutoff=0))[0].split(".")
    return f"Did you mean {section}.{key}? It is written as {key} = ... under [{section}]."


def _checked(name: str, value: object, path: Path) -> object:
    section, key = name.split(".")
    declared = Config.__annotations__[section].__annotations__[key]
    if get_origin(declared) is Literal:
        if str(value).lower() in get_args(declared):
            return str(value).lower()
        wanted = "one of " + ", ".join(f'"{choice}"' for choice in get_args(declared))
    else:
        kind, rule = get_args(declared)
        if (type(value) is kind or (kind is float and type(value) is int)) and rule.holds(value):
            return value
        wanted = rule.wanted
    raise ConfigError(f"{path}: {name} is {value!r}, but must be {wanted}.")
