"""When a task started or ended: a number, a time of day or a timestamp."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from enum import Enum

from cellwright.assembly.logs.timing_units import MOMENT, Numbers
from cellwright.core.errors import InputError

DAY = 86_400.0

_TIME = r"(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?(?:\s?([ap])\.?m\.?)?"
_CLOCK = re.compile(_TIME, re.IGNORECASE)
_DATE = re.compile(r"(\d{1,4})([./-])(\d{1,2})\2(\d{1,4}),?\s+")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d.*)?")
_WRITE_ISO = "Write it like 2026-03-31 14:05:09"


class Form(Enum):
    NUMBER = "a number"
    CLOCK = "a clock time"
    STAMP = "a date and time"
    ZONED = "a date and time with a time zone"


class Moments:
    """Reads the starts and ends of one log, given all of them, which show the order of day and month."""

    def __init__(self, texts: Iterable[str], numbers: Numbers) -> None:
        self._numbers = numbers
        self.form: Form | None = None  # that of the first, which all must share
        dates = {
            (int(date[1]), int(date[3]), date[4])
            for text in texts
            if (date := _DATE.match(text)) and date[2] != "." and len(date[1]) < 3
        }
        self._is_month_first = any(second > 12 for _, second, _ in dates)
        self._is_in_doubt = len(dates) > 1 and all(max(date[:2]) <= 12 for date in dates)

    def seconds(self, text: str, unit: str) -> float:
        form, seconds = self._read(text, unit)
        self.form = self.form or form
        if form is not self.form:
            message = f"this is {form.value}, while the log began with {self.form.value}"
            raise InputError(message, "Write all starts and ends alike")
        return seconds

    def _read(self, text: str, unit: str) -> tuple[Form, float]:
        if _ISO.fullmatch(text):
            with suppress(ValueError):
                return _stamp(datetime.fromisoformat(text))
        if ":" not in text:
            return Form.NUMBER, self._numbers.seconds(text, unit, MOMENT)
        if date := _DATE.match(text):
            if not (clock := _CLOCK.fullmatch(text, date.end())):
                raise InputError("this is not a date and time", _WRITE_ISO)
            return Form.STAMP, self._midnight(date) + _time_of_day(clock)
        if (clock := _CLOCK.fullmatch(text)) and (clock[3] or clock[4]):
            return Form.CLOCK, _time_of_day(clock)
        if not text.partition(":")[0].isdecimal():
            raise InputError("this is not a date and time", _WRITE_ISO)
        return Form.CLOCK, self._numbers.seconds(text, unit)

    def _midnight(self, date: re.Match[str]) -> float:
        day, month, year = int(date[1]), int(date[3]), int(date[4])
        if len(date[1]) > 2:
            day, year = year, day
        elif date[2] != "." and self._is_in_doubt:
            raise InputError("the day or the month could come first", _WRITE_ISO)
        elif date[2] != "." and self._is_month_first:
            day, month = month, day
        try:
            return _stamp(datetime(year + 2000 * (year < 100), month, day))[1]
        except ValueError:
            raise InputError("there is no such date", _WRITE_ISO) from None


def _stamp(moment: datetime) -> tuple[Form, float]:
    if moment.tzinfo:
        return Form.ZONED, moment.timestamp()
    return Form.STAMP, moment.replace(tzinfo=UTC).timestamp()  # the same on every computer


def _time_of_day(clock: re.Match[str]) -> float:
    hours = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
    return 3600 * hours + 60 * int(clock[2]) + float((clock[3] or "0").replace(",", "."))


def nearest(time_of_day: float, earlier: float) -> float:
    """The time of day, on the day that puts it within twelve hours of an earlier reading."""
    return time_of_day + DAY * round((earlier - time_of_day) / DAY)
