"""Python that a user names on the command line, as `file.py:function`."""

import re
import runpy
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cellwright.core.errors import InputError, suggest

_REFERENCE = re.compile(r"(.+\.py)(?::(\w*))?", re.IGNORECASE)


def is_reference(text: str) -> bool:
    return bool(_REFERENCE.fullmatch(text))


def load_function(reference: str) -> Callable[[Any], Any]:
    """Runs the file, as `python file.py` would but for `__name__`."""
    if not (match := _REFERENCE.fullmatch(reference)) or not match[2]:
        raise InputError("this does not name a function", "Write FILE.py:FUNCTION", value=reference)
    file, name = match.groups()
    if not Path(file).is_file():
        raise InputError("there is no such file", "Check the name and the folder", file=file)
    try:
        functions = {key: value for key, value in runpy.run_path(file).items() if callable(value)}
    except Exception as error:
        raise fault_in("the file", error) from error
    if name not in functions:
        raise InputError("it has no such function", suggest(name, functions), value=name, file=file)
    function: Callable[[Any], Any] = functions[name]
    return function


def fault_in(culprit: str, error: Exception) -> InputError:
    """Points at the first line of the user's own that the error passed."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    places = [(frame.filename, frame.lineno) for frame in frames if not frame.filename.startswith("<frozen")]
    if isinstance(error, SyntaxError) or not places:
        places = [(getattr(error, "filename", None) or "", getattr(error, "lineno", None))]
    file, line = places[0]
    return InputError(f"{culprit} raised {type(error).__name__}: {error}", "Correct it", file=file, line=line)
