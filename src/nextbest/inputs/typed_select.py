"""Writes the SELECT that types a source's columns and says why a row is rejected."""

import re
from dataclasses import dataclass

from nextbest.inputs import notation as nt
from nextbest.inputs.census import NOUNS
from nextbest.inputs.fields import EXTRA, IGNORE, Field
from nextbest.inputs.names import literal
from nextbest.inputs.source import Source

_SQL_TYPES = {
    "number": "double",
    "measure": "double",
    "integer": "integer",
    "boolean": "boolean",
    "time": "timestamp",
}
PEOPLE = ("customer_id", "household_id")
_MANGLED = "has lost digits, as long ids do in a spreadsheet"


@dataclass(frozen=True)
class Reading:
    """How one field is read: SQL for what was written, and for its value in terms of that, which is called `{name}`."""

    field: Field
    written: str
    value: str
    sql_type: str
    complaint: str | None = None  # when something was written and there is no value


def storage(sql_type: str) -> str:
    if re.fullmatch(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)", sql_type):
        return "number"
    if re.fullmatch(r"DATE|TIMESTAMP(_\w+| WITH TIME ZONE)?", sql_type):
        return "time"
    return "boolean" if sql_type == "BOOLEAN" else "text"


def written(field: Field) -> str:
    """The name of the column that holds what the user wrote."""
    return f"written__{field.name}"


def absent(field: Field) -> Reading:
    # A bare number could be taken for somebody else's id.
    value = "'row ' || ordinal" if field.kind == "ordinal" else "null"
    return Reading(field, "null", value, _SQL_TYPES.get(field.kind, "varchar"))


def natively(field: Field, sql_type: str, zone: str) -> Reading | None:
    """The reading of a column whose type already suits the field. None if it has to be read as text."""
    if field.vocabulary:
        return None
    column, x, stored = f"c{field.position}", written(field), storage(sql_type)
    kind = {"time": "time", "text": "text"}.get(stored, "measure") if field.kind == "any" else field.kind
    is_float = sql_type in ("FLOAT", "DOUBLE")
    if is_float and "nan" in field.blanks:
        column = f"case when not isnan({column}) then {column} end"
    if stored == "time" and kind == "time":
        value = nt.on_clock(x, zone) if sql_type.endswith("ZONE") else x
        return Reading(field, column, f"case when isfinite({x}) then {value} end", "timestamp", "is not a date")
    if stored == "boolean" and kind in ("boolean", "measure"):
        return Reading(field, column, x, _SQL_TYPES[kind])
    if stored != "number" or kind == "time":
        return None
    if kind == "boolean":
        return Reading(field, column, f"case {x} when 1 then true when 0 then false end", "boolean", "is not yes or no")
    if kind in _SQL_TYPES:
        # By way of text, a FLOAT's 12.1 stays 12.1.
        number = f"cast(cast({x} as varchar) as double)" if sql_type == "FLOAT" else x
        return _numeric(field, column, f"case when isfinite({x}) then {number} end" if is_float else x)
    if "INT" in sql_type:
        return Reading(field, column, x, "varchar")
    text = rf"regexp_replace(cast({x} as varchar), '\.0*$|(\.\d*[1-9])0+$', '\1')"
    exact = f"abs({x}) <= {2**24 if sql_type == 'FLOAT' else 2**53}" if is_float else "true"
    return Reading(field, column, f"case when {exact} then {text} end", "varchar", "has lost digits as a float")


def from_text(field: Field, notation: nt.Notation | None, context: nt.Context) -> Reading:
    x = written(field)
    tidied = field.tidy_sql(f"cast(c{field.position} as varchar)")
    if notation is None and field.kind == "id":
        mangled = rf"contains({x}, '+') and regexp_full_match({x}, '\d([.,]\d+)?[eE]\+\d+')"
        # Exports write ="00123" so that a spreadsheet keeps the zeros, and quotes after a space are left on a field.
        unquoted = f"""regexp_replace({x}, '^=?"(.+)"$', '\\1')"""
        value = f"""case when {mangled} then null when suffix({x}, '"') then {unquoted} else {x} end"""
        if field.name in PEOPLE:
            value = _in_one_case(value, x, context.erased)
        return Reading(field, tidied, value, "varchar", _MANGLED)
    if notation is None:
        # Words that look the same must compare the same.
        word = f"case when strlen({x}) = length({x}) then {x} else replace(nfc_normalize({x}), chr(160), ' ') end"
        return Reading(field, tidied, f"lower({word})" if field.kind == "label" else word, "varchar")
    value, complaint = notation.read(x, context), f"is not {NOUNS.get(notation.family, 'an id')}"
    if notation.family == "id":
        return Reading(field, tidied, value, "varchar", complaint)
    if notation.family == "time":
        return Reading(field, tidied, value, "timestamp", f"{complaint} ({notation.name})")
    if notation.family == "boolean":
        return Reading(field, tidied, value, "boolean" if field.kind == "boolean" else "double", complaint)
    if field.kind == "any":
        value = f"case when not regexp_full_match({x}, '{nt.CODE}') then {value} end"  # a misfit, to make it text
    return _numeric(field, tidied, value)


def _in_one_case(value: str, text: str, erased: tuple[str, ...]) -> str:
    """An e-mail address is one person in any case. One that was erased as written stays so, to match its digest."""
    is_erased = f"list_contains({list(erased)}, sha256({value}))" if erased else "false"
    is_mixed = f"contains({text}, '@') and lower({text}) <> {text}"
    return f"case when {is_mixed} then if({is_erased}, {value}, lower({value})) else {value} end"


def _numeric(field: Field, column: str, number: str) -> Reading:
    if field.kind != "integer":
        return Reading(field, column, number, "double", "is not a number")
    whole = f"case when ({number}) % 1 = 0 then try_cast({number} as integer) end"
    return Reading(field, column, whole, "integer", "is not a whole number")


def misfit(field: Field) -> str:
    return f"misfit__{field.name}"


def typed_select(source: Source, readings: list[Reading], keep_misfits: list[Field]) -> str:
    """The fields, `row_location` and `rejected_because`; then, for some fields, the text that could not be read."""
    present = [r for r in readings if r.field.position is not None]
    faults = ["fault"]
    faults += [f"case when {written(r.field)} = '{IGNORE}' then 'ignored' end" for r in present if r.field.vocabulary]
    for reading in present:
        field, x = reading.field, written(reading.field)
        if field.required:
            faults.append(f"case when {x} is null then '{field.name} is empty' end")
        if reading.complaint and not field.lenient:
            name = field.name.removeprefix(EXTRA)
            reason = f"{literal(f'{name} {reading.complaint}: ')} || left(cast({x} as varchar), 60)"
            faults.append(f"case when {field.name} is null and {x} is not null then {reason} end")
    values = [f"cast({r.value} as {r.sql_type}) as {r.field.name}" for r in readings]
    outputs = [r.field.name for r in readings]
    outputs += ["location as row_location", f"coalesce({', '.join(faults)}) as rejected_because"]
    outputs += [
        f"case when {f.name} is null and fault is null then {written(f)} end as {misfit(f)}" for f in keep_misfits
    ]
    if source.stream:
        rows = source.sql  # tidied on the way in
    else:
        bookkeeping = ["location", "fault"]
        # Even unused, a window would keep every later filter from reaching the files.
        if any(r.field.kind == "ordinal" for r in readings):
            bookkeeping.append("coalesce(ordinal, row_number() over ()) as ordinal")
        columns = [f"{r.written} as {written(r.field)}" for r in present]
        rows = f"select {', '.join(columns + bookkeeping)}\nfrom ({source.sql})"
    return f"select {', '.join(outputs)}\nfrom (select *, {', '.join(values)}\nfrom ({rows}))"


def empty_select(fields: list[Field]) -> str:
    columns = [f"cast(null as {absent(field).sql_type}) as {field.name}" for field in fields]
    columns += ["cast(null as varchar) as row_location", "cast(null as varchar) as rejected_because"]
    return f"select {', '.join(columns)} where false"
