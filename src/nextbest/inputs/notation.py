"""The ways that people write numbers, times and yes or no: a pattern that knows each, and SQL that reads it.

Arrow and DuckDB both match with RE2, so one pattern serves to choose a notation and to apply it.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from nextbest.inputs.names import literal

SPACES = " \t\r\n\u00a0\u202f\u200b\ufeff"
BLANKS = ("", "NA", "N/A", "n/a", "#N/A", "NULL", "Null", "null", "\\N")
NAN = ("NaN", "nan", "NAN")
YES = ("1", "1.0", "y", "yes", "t", "true", "ja", "wahr", "oui", "vrai")
NO = ("0", "0.0", "n", "no", "f", "false", "nein", "falsch", "non", "faux")
_HOUR = 3_600_000_000  # in microseconds


@dataclass(frozen=True)
class Context:
    zone: str
    example: str = ""  # one of the column's values
    currencies: tuple[str, ...] = ()  # the signs seen in the column so far; a value with another is not read
    erased: tuple[str, ...] = ()  # digests of ids that format 1 erased, which it took in the case that they were given


@dataclass(frozen=True)
class Notation:
    name: str
    family: Literal["number", "boolean", "time", "id"]
    pattern: str
    read: Callable[[str, Context], str]  # from SQL for the text, to SQL for its value or NULL
    # The value of `formats.<table>.date` or `.decimal` that chooses it. Notations that have one are rivals.
    setting: str | None = None


def words(values: tuple[str, ...]) -> str:
    return "(" + ", ".join(map(literal, values)) + ")"


def on_clock(instant: str, zone: str) -> str:
    """A TIMESTAMPTZ as the business's clock showed it, whatever the session's zone.

    When the clocks go back, an hour comes twice. Its second pass is squeezed into that hour's last second, so that
    instants keep their order.
    """
    if zone == "UTC":
        return f"make_timestamp(epoch_us({instant}))"
    clock = f"timezone({literal(zone)}, {instant})"
    an_hour_ago = f"timezone({literal(zone)}, make_timestamptz(epoch_us({instant}) - {_HOUR}))"
    squeezed = f"date_trunc('hour', {clock}) + to_microseconds(3599000000 + 1 + epoch_us({clock}) % {_HOUR} // 3601)"
    return f"coalesce(nullif({clock}, {an_hour_ago}), {squeezed})"


def _matches(text: str, pattern: str) -> str:
    return f"regexp_full_match({text}, {literal(pattern)})"


# Numbers

_GAP = "[ \u00a0\u202f]?"
CURRENCY = "(?:(?:US|CA|AU|NZ|HK|[ACRS])?[$£€¥₹₩₽₺₪]|GBP|EUR|USD|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|CZK|INR|JPY|kr|zł|Kč)"


def _bare_number(mark: str) -> str:
    return rf"[-+]?(?:\d{{1,40}}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE](?:-\d{{1,3}}|\+?\d\d?))?"


def _dressed(digits: str) -> str:
    """With a currency or per cent sign, and a minus in any of the places where accounts put it."""
    sign, before, after = f"[-+\u2212\u2013]{_GAP}", f"(?:{CURRENCY}{_GAP})?", f"(?:{_GAP}(?:{CURRENCY}|%))?"
    signed = rf"(?:{sign}{before}|{before}(?:{sign})?){digits}"
    return rf"(?:{signed}|{before}{digits}-|{before}\({before}{digits}{after}\)){after}"


def _grouped(separators: str) -> str:
    return (
        rf"(?:\d{{1,40}}|[1-9]\d{{0,2}}(?:[{separators}]\d{{3}})+|[1-9]\d?(?:[{separators}]\d\d)+[{separators}]\d{{3}})"
    )


def _read_number(mark: str, pattern: str, bare: str, text: str, context: Context) -> str:
    def value(digits: str) -> str:
        return f"try_cast({digits if mark == '.' else f'''replace({digits}, ',', '.')'''} as double)"

    digits = f"regexp_replace({text}, '[^0-9{mark}]', '', 'g')"
    scaled = f"{digits} || case when contains({text}, '%') then 'e-2' else '' end"
    sign = f"case when regexp_matches({text}, '[-(\u2212\u2013]') then -1 else 1 end"
    known = f"regexp_extract({text}, {literal(CURRENCY)}) in {words(('', *context.currencies))}"
    return (
        f"case when {_matches(text, bare)} then {value(text)} "
        f"when {_matches(text, pattern)} and {known} then {sign} * {value(scaled)} end"
    )


def _number(name: str, mark: str | None) -> Notation:
    gaps = " \u00a0\u202f'\u2019"
    if mark:
        whole = _grouped(gaps + ("," if mark == "." else "."))
        bare, digits = _bare_number(mark), rf"(?:{whole}(?:[{mark}]\d+)?|[{mark}]\d+)"
    else:
        bare, digits = r"[-+]?\d{1,40}", _grouped(gaps)
    pattern = f"{bare}|{_dressed(digits)}"
    return Notation(name, "number", pattern, partial(_read_number, mark or ".", pattern, bare), mark)


# Times

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_DAY, _MONTH, _YEAR = r"(0?[1-9]|[12]\d|3[01])", r"(0?[1-9]|1[0-2])", r"([1-9]\d{3}|\d\d)"
_MONTH_NAME = (
    "(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\.?"
)
_WEEKDAY, _NTH, _BY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?", r"(?:st|nd|rd|th|\.)?", "[-/.] ?"
_CLOCK = (
    r"(?:(?:T|:|,? +(?:at )?)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?[ \x{a0}\x{202f}]?(?:([ap])\.?m\.?)?"
    r" ?(Z|UTC|GMT)?(?:([-+])([01]?\d)(?::?([0-5]\d))?)?)?"
)
_CLOCK_PARTS = ("hour", "minute", "second", "half", "utc", "sign", "hours", "minutes")
_ISO = r"[1-9]\d{3}-\d\d-\d\d"
_ISO_CLOCK = r"[T ]\d\d:\d\d:\d\d(?:\.\d+)?"


def _read_time(pattern: str, order: str, text: str, context: Context) -> str:
    """Any value of the notation, taken apart. This is slow, so a shortcut comes first."""

    def part(name: str) -> str:
        return f"coalesce(try_cast(p.{name} as integer), 0)"

    year = f"{part('y')} + case when length(p.y) = 4 then 0 when {part('y')} < 50 then 2000 else 1900 end"
    month = f"coalesce(try_cast(p.m as integer), (strpos('{_MONTHS}', lower(left(p.m, 3))) + 3) // 4)"
    hour = f"case lower(p.half) when '' then {part('hour')} when 'a' then {part('hour')} % 12 "
    hour += f"else {part('hour')} % 12 + 12 end"
    second = "coalesce(try_cast(replace(p.second, ',', '.') as double), 0)"
    written = f"try(make_timestamp({year}, {month}, {part('d')}, {hour}, {part('minute')}, {second}))"
    offset = (
        f"case p.sign when '-' then -60000000 else 60000000 end * (60::bigint * {part('hours')} + {part('minutes')})"
    )
    instant = on_clock(f"make_timestamptz(epoch_us({written}) - {offset})", context.zone)
    parts = f"regexp_extract({text}, {literal(f'^(?:{pattern})$')}, {[*order, *_CLOCK_PARTS]})"
    value = f"case when p.utc = '' and p.sign = '' then {written} else {instant} end"
    general = f"list_transform([{parts}], lambda p: {value})[1]"
    return f"case {_shortcut(order, text, context)} when {_matches(text, pattern)} then {general} end"


def _shortcut(order: str, text: str, context: Context) -> str:
    """WHEN clauses for the values that are laid out as the example is, which DuckDB can parse directly."""
    if re.match(_ISO, context.example):
        local, zoned = f"{_ISO}(?:{_ISO_CLOCK})?", rf"{_ISO}{_ISO_CLOCK}(?:Z|[-+][01]\d(?::?[0-5]\d)?)"
        if re.fullmatch(zoned, context.example):
            return f"when {_matches(text, zoned)} then {on_clock(f'try_cast({text} as timestamptz)', context.zone)}"
        if re.fullmatch(local, context.example):
            return f"when {_matches(text, local)} then try_cast({text} as timestamp)"
    layout = re.fullmatch(r"(\w+)([-/. ])(\w+)(,? |[-/.])(\w+)( \d\d?:\d\d)?(:\d\d)?( [AP]M)?", context.example)
    if not layout:
        return ""
    first, gap, second, other_gap, third, clock, seconds, half = layout.groups()
    written = dict(zip(order, (first, second, third), strict=True))
    if len(written["y"]) != 4 or not (written["y"] + written["d"]).isdigit():
        return ""
    month = (r"\d\d?", "%m") if written["m"].isdigit() else ("[A-Za-z]{3}", "%b")
    a, b, c = ({"y": (r"[1-9]\d{3}", "%Y"), "m": month, "d": (r"\d\d?", "%d")}[letter] for letter in order)
    pieces = [a, (re.escape(gap), gap), b, (re.escape(other_gap), other_gap), c]
    pieces += [(r" (?:0?[1-9]|1[0-2]):\d\d", " %I:%M") if half else (r" 2[0-3]:\d\d| [01]?\d:\d\d", " %H:%M")] * bool(
        clock
    )
    pieces += [(r":\d\d", ":%S")] * bool(seconds) + [(" [AP]M", " %p")] * bool(half)
    pattern = "".join(f"(?:{piece})" for piece, _ in pieces)
    return f"when {_matches(text, pattern)} then try_strptime({text}, '{''.join(code for _, code in pieces)}')"


def _time(name: str, order: str, date: str, setting: str | None = None) -> Notation:
    pattern = f"(?i){_WEEKDAY}{date}{_CLOCK}"
    return Notation(name, "time", pattern, partial(_read_time, pattern, order), setting)


def _read_boolean(text: str, _: Context) -> str:
    return f"case when lower({text}) in {words(YES)} then true when lower({text}) in {words(NO)} then false end"


WHOLE = _number("whole numbers", None)
ISO = _time("yyyy-mm-dd", "ymd", rf"([1-9]\d{{3}}){_BY}{_MONTH}{_BY}{_DAY}")
DAY_FIRST = _time("day-first", "dmy", f"{_DAY}{_BY}{_MONTH}{_BY}{_YEAR}", "dd/mm/yyyy")
YEAR_FIRST = _time("year-first", "ymd", rf"(\d\d){_BY}{_MONTH}{_BY}{_DAY}", "yyyy/mm/dd")
BOOLEAN = Notation("yes or no", "boolean", "(?i)" + "|".join(map(re.escape, YES + NO)), _read_boolean)

# Where two fit as many values, the earlier is taken.
NOTATIONS = (
    WHOLE,
    _number("a decimal point", "."),
    _number("a decimal comma", ","),
    BOOLEAN,
    ISO,
    DAY_FIRST,
    _time("month-first", "mdy", f"{_MONTH}{_BY}{_DAY}{_BY}{_YEAR}", "mm/dd/yyyy"),
    YEAR_FIRST,
    _time("yyyymmdd", "ymd", r"((?:19|20|99)\d\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"),
    _time("4 March 2024", "dmy", f"{_DAY}{_NTH}[-/ ]?{_MONTH_NAME},?[-/ ]?{_YEAR}"),
    _time("March 4, 2024", "mdy", f"{_MONTH_NAME}[-/ ]{_DAY}{_NTH}(?:, ?|[-/ ]){_YEAR}"),
    _time("2024-Mar-04", "ymd", rf"([1-9]\d{{3}})[-/ ]{_MONTH_NAME}[-/ ]{_DAY}"),
)

# A data frame that has a blank among its whole-number ids saves them all like this.
FLOAT_ID = Notation(
    "123.0", "id", r"\d+\.0", lambda text, _: f"case when {_matches(text, r'[0-9]+[.]0')} then {text}[:-3] end"
)

# Marks that are counted but never read.
CODE = r"0\d+|\d{16,}"  # digits that a number would not keep
SAME_EITHER_WAY = "(?:" + "|".join(f"0?{n}{_BY}0?{n}" for n in range(1, 13)) + rf"){_BY}\d{{4}}.*"  # 03/03/2024
