"""The base of everything that a cell file holds: frozen, checked when built, and clear about mistakes."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ModelWrapValidatorHandler,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)

from cellwright.core.errors import InputError, Problem, describe_path, fixed_word, refuse, suggest

LONGEST_NAME = 200

_WHOLE_NUMBER = re.compile(r"(-?)0*(\d+)(?:\.0+)?")


class ShortHeaders(NamedTuple):
    """Headers of a table that are not keys, and stand for some."""

    path_of: Callable[[str], tuple[str, ...] | None]
    examples: Sequence[str] = ()  # to suggest


def read_text(value: object) -> str:
    """One line of text. A number counts, since machines are often called 10, 20, 30."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError("this is not a name", "Write plain text, in quotes if it has brackets", value=value)
    text = str(value).strip()
    if len(text) > LONGEST_NAME:
        raise InputError(f"a name may have at most {LONGEST_NAME} characters", "Shorten it", value=value)
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in text):
        raise InputError("a name must be one line of visible text", "Type it again", value=value)
    return unicodedata.normalize("NFC", text)


def read_name(value: object) -> str:
    if not (name := read_text(value)):
        raise InputError("the name is empty", "Give it a name")
    return name


def plain_name(name: str) -> str:
    """Without what spreadsheets change in passing: the letter case, and the zeros of 01 or 1.0."""
    word = fixed_word(name).replace("\N{MINUS SIGN}", "-")
    return "".join(number.groups()) if (number := _WHOLE_NUMBER.fullmatch(word)) else word


Name = Annotated[str, BeforeValidator(read_name)]
AnyCase = BeforeValidator(fixed_word)  # for a Literal of lower-case words


class FileModel(BaseModel):
    """A block of keys in a file. Building one from bad values raises `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
    links: ClassVar[
        tuple[str, ...]
    ] = ()  # keys that list other entries, in text that only the cell can split

    def __init__(self, /, **data: Any) -> None:
        try:
            super().__init__(**data)
        except ValidationError as error:
            raise _input_error(error, data) from None

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Self:
        try:
            return super().model_validate(obj, **options)
        except ValidationError as error:
            raise _input_error(error, obj) from None

    @model_validator(mode="wrap")
    @classmethod
    def _read_keys(cls, data: Any, build: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(data, FileModel) and not isinstance(data, cls):
            data = dict(data)
        if not isinstance(data, Mapping):
            return build(data)
        known: dict[str, Any] = {}
        problems = []
        for key, value in data.items():
            if (word := fixed_word(key)) not in cls.model_fields:
                problems.append(cls._unknown_key(str(key), value))
            elif word in known:
                problems.append(Problem("this key is given twice", "Remove one", (word,)))
            else:
                known[word] = value
        refuse(problems)  # what else seems wrong usually follows from a mistyped key
        return build({key: value for key, value in known.items() if value is not None})

    @classmethod
    def _unknown_key(cls, key: str, value: object) -> Problem:
        if value is None and re.match(r"\d", key):
            fix = "Between { and }, a comma starts a new key: write decimals with a point, as in 4.5 s"
        elif ":" in key:
            fix = "Put a space after the colon"
        else:
            fix = suggest(key, cls.model_fields)
        return Problem("unknown key", fix, (key,))

    @model_serializer(mode="wrap")
    def _leave_out_absent_keys(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if value is not None}


class Cell(FileModel):
    """What every kind of cell has. `model_dump(mode="json")` gives data that `parse_cell` reads back."""

    kind: str
    name: Annotated[str, BeforeValidator(read_text)] = ""

    @classmethod
    def short_headers(cls, key: str, data: Mapping[str, Any]) -> ShortHeaders | None:
        """Further headers for the table at `key`. In `data`, the lists before it are read but unchecked."""
        return None


def _input_error(error: ValidationError, data: object) -> InputError:
    return InputError.of(
        replace(problem, where=describe_path(problem.at, data)) for problem in _problems(error)
    )


def _problems(error: ValidationError) -> Iterator[Problem]:
    for detail in error.errors():
        at, value, context = detail["loc"], detail["input"], detail.get("ctx", {})
        if isinstance(cause := context.get("error"), InputError):
            yield from (problem.under(at) for problem in cause.problems)
        elif detail["type"] == "missing":
            yield Problem(f"{at[-1]} is missing", f"Add the key {at[-1]} with a value", at[:-1])
        elif detail["type"] == "literal_error":
            choices = context["expected"].replace("'", "")
            yield Problem("this is not one of the choices", f"Write {choices}", at, value)
        elif detail["type"] in ("tuple_type", "list_type"):
            yield Problem(
                "a list is needed here", "Write [a, b], or one entry a line after a dash", at, value
            )
        elif detail["type"] == "model_type":
            yield Problem("keys with values are needed here", "Write {key: value, key: value}", at, value)
        else:
            yield Problem(detail["msg"], "", at, value)
