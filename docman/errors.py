"""Failures that docman can explain. Each message names the cause and the next step."""


class DocmanError(Exception):
    """The root of every error that docman raises on purpose.

    `in_terminal` is a further sentence that names a command. The pages show the message without it.
    """

    def __init__(self, message: str, *, in_terminal: str = "") -> None:
        super().__init__(f"{message} {in_terminal}" if in_terminal else message)
        self.without_commands = message


class InputError(DocmanError):
    """A value or file that the caller gave cannot be used."""


class NotFoundError(DocmanError):
    """No such collection, document, category, group or session."""


class ConfigError(InputError):
    """A collection's config.toml is malformed."""


class QueryError(InputError):
    """A search query is malformed. The message points at the fault."""

    def __init__(self, problem: str, query: str, position: int) -> None:
        super().__init__(f"{problem}\n  {query}\n  {' ' * position}^")
        self.problem = problem
        self.position = position


class NotEnoughLabelsError(DocmanError):
    """The request needs examples that nobody has given yet."""


class StoreError(DocmanError):
    """The collection's files cannot be read or written."""


class HostError(DocmanError):
    """A connected document manager refused a request or cannot be reached."""
