"""The bytes of a file that a user names."""

from pathlib import Path

from cellwright.core.errors import InputError


def content_of(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
    except (FileNotFoundError, ValueError):
        raise InputError("there is no such file", "Check the name and the folder") from None
    except OSError as error:
        raise InputError("cannot read it", "Give a file that you may open", value=error.strerror) from None
    if len(content) > most_bytes:
        raise InputError(f"the file is larger than {most_bytes / 1e6:g} MB", "Check that it is the right one")
    return content
