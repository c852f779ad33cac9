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
    """What a setting's value must satisfy. `expected` says so in words, for the error message."""

    expected: str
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
    max_upload_mb: Limit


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
    """A top-level file or folder of the project: `_name` inside an installed wheel, `name` in a checkout."""
    package = Path(__file__).parent
    in_wheel = package / f"_{name}"
    return in_wheel if in_wheel.exists() else package.parent / name


def load(folder: Path | None = None) -> Config:
    """The defaults, overridden by the config.toml in `folder` if there is one."""
    values = _read(packaged(FILE_NAME))
    if folder is not None and (path := folder / FILE_NAME).exists():
        for name, value in _read(path).items():
            if name not in values:
                raise ConfigError(f"{path}: there is no setting {name!r}. {_suggestion(name, values)}")
            values[name] = _validated(name, value, path)
    sections = {}
    for section, settings_class in Config.__annotations__.items():
        settings = {key: values[f"{section}.{key}"] for key in settings_class.__annotations__}
        sections[section] = settings_class(**settings)
    return Config(**sections)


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
        if isinstance(table, dict):
            values |= {f"{section}.{key}": value for key, value in table.items()}
        else:  # A setting above every section header. It is kept so that `load` can say where it belongs.
            values[section] = table
    return {name.lower().replace("-", "_"): value for name, value in values.items()}


def _suggestion(name: str, known: Collection[str]) -> str:
    """Names the setting with the same key in another section, or else the one that is spelt most alike."""
    given_key = name.rpartition(".")[2]
    same_key = [full_name for full_name in known if full_name.rpartition(".")[2] == given_key]
    candidates = same_key or difflib.get_close_matches(name, known, n=1, cutoff=0)
    section, key = candidates[0].split(".")
    return f"Did you mean {section}.{key}? It is written as {key} = ... under [{section}]."


def _validated(name: str, value: object, path: Path) -> object:
    """`value`, if it fits the annotation of the setting `name`: a Literal, or a type with a Rule."""
    section, key = name.split(".")
    annotation = Config.__annotations__[section].__annotations__[key]
    if get_origin(annotation) is Literal:
        choices = get_args(annotation)
        if str(value).lower() in choices:
            return str(value).lower()
        expected = "one of " + ", ".join(f'"{choice}"' for choice in choices)
    else:
        declared_type, rule = get_args(annotation)
        # Not isinstance, to which true and false are whole numbers.
        allowed_types = (float, int) if declared_type is float else (declared_type,)
        if type(value) in allowed_types and rule.holds(value):
            return value
        expected = rule.expected
    raise ConfigError(f"{path}: {name} is {value!r}, but must be {expected}.")
