"""The exceptions and the warning."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable

# How a message about a scene starts. A key's first part is one word, which tells it from the start of a sentence.
PLACE = re.compile(
    r"""
    (?: scene\ ".*?" | (?P<file> .+? ) (?= ,\ line\ \d | ,\ --set\  | ,\ set: ) )
    (?: ,\ line\ (?P<line> \d+ ) | ,\ --set\ .*? | ,\ set )?
    (?: :\ (?P<key> [^\s.:]+ (?: \..*? )? ) :\  | [:,]\  )
    """,
    re.VERBOSE,
)


class Error(Exception):
    """Any error of Scree's."""


class InputError(Error, ValueError):
    """A scene, a file that it names or an argument is wrong. The message says how to mend it.

    `file`, `line` and `key` say where in the scene the mistake lies. Each is None if there is no such place.
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)
        place = PLACE.match(message)
        self.file: str | None = place["file"] if place else None
        self.line: int | None = int(place["line"]) if place and place["line"] else None
        self.key: str | None = place["key"] if place else None


class RunError(Error, RuntimeError):
    """The run could not be carried out: there is no device, the simulation blew up, or the disk is full."""


class SceneWarning(UserWarning):
    """Something that is allowed but probably not meant. The command prints these after "warning:"."""


def warn(messages: Iterable[str]) -> None:
    """Gives each as a warning about the line that called the caller."""
    for message in messages:
        warnings.warn(message, SceneWarning, stacklevel=3)
