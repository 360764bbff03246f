"""Which of the user's columns fills each column of a table."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from nextbest import UserError
from nextbest.inputs import contract
from nextbest.inputs.names import column_name, listing, literal, positions, suggestion
from nextbest.inputs.notation import BLANKS, NAN, SPACES, words
from nextbest.inputs.source import Source
from nextbest.settings import Settings

# Beyond the contract's kinds: `text` is kept as written, a `measure` is a number or a yes or no, `any` is whichever
# of measure, time and text its values fit, and `ordinal` is the row's number.
Kind = contract.Kind | Literal["text", "measure", "any", "ordinal"]
EXTRA = "extra_"
IGNORE = "ignore"  # what `values` calls a word whose rows are to be left out
# A key of `values` reaches us as true or false if YAML took it for one.
_YAML_WORDS: dict[str, tuple[str, ...]] = {"true": ("true", "yes", "on"), "false": ("false", "no", "off")}


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    position: int | None = None  # among the source's columns; None if the user has no such column
    required: bool = False  # a blank rejects the row
    lenient: bool = False  # a value that cannot be read is blank, and the row is kept
    vocabulary: tuple[tuple[str, str], ...] = ()  # the user's words, in lower case, each with ours

    @property
    def is_extra(self) -> bool:
        return self.name.startswith(EXTRA)

    @property
    def blanks(self) -> tuple[str, ...]:
        if self.name == "arm":
            return ("",)  # NA may well be what the control arm is called
        return BLANKS + NAN if self.is_extra or self.kind == "id" else BLANKS

    def tidy(self, texts: pa.Array) -> pa.Array:
        """Without surrounding spaces, in our words, and null where blank."""
        texts = pc.utf8_trim(texts, SPACES)
        if self.vocabulary:
            theirs, ours = map(pa.array, zip(*self.vocabulary, strict=True))
            texts = pc.coalesce(ours.take(pc.index_in(pc.utf8_lower(texts), theirs)).cast(texts.type), texts)
        blank = pc.is_in(texts, pa.array(self.blanks))
        return pc.if_else(blank, None, texts) if blank.true_count else texts

    def tidy_sql(self, text: str) -> str:
        """The same for text that stays in the database, where trimming is slow and few values need it."""
        trimmed = f"case when {_may_be_padded(text)} then trim({text}, {literal(SPACES)}) else {text} end"
        if self.vocabulary:
            cases = " ".join(f"when {literal(theirs)} then {literal(ours)}" for theirs, ours in self.vocabulary)
            trimmed = f"case lower({trimmed}) {cases} else {trimmed} end"
        return f"case when {trimmed} not in {words(self.blanks)} then {trimmed} end"

    def is_suspect_sql(self, text: str) -> str:
        """A quick test that holds for any text that reading could change."""
        if self.vocabulary:
            return "true"
        marks = {
            "id": f"contains({text}, '+') or suffix({text}, '\"') or contains({text}, '@')",
            "label": f"lower({text}) <> {text}",
        }
        return f"{_may_be_padded(text)} or {text} in {words(self.blanks)} or {marks.get(self.kind, 'false')}"


def _may_be_padded(text: str) -> str:
    ends = [f"suffix({text}, {literal(space)})" for space in SPACES if space.isascii()]
    return " or ".join([f"{text} < '!'", f"strlen({text}) <> length({text})", *ends])


class Matcher:
    """Looks names up in a source's header, and reports all that fail at once."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.problems: list[str] = []
        self.missing = False

    def find(self, name: str, needed_by: str | None = None, way_out: str = "") -> int | None:
        origin, headers = self.source.origin, self.source.headers
        found = positions(name, self.source.names)
        if len(found) > 1:
            self.problems.append(
                f"{origin} has more than one column called {column_name(name)} "
                f"({listing([headers[i] for i in found])}). Rename or remove all but one."
            )
        if not found and needed_by:
            self.missing = True
            self.problems.append(f"{origin} has no column {name}, {needed_by}.{suggestion(name, headers)}{way_out}")
        return found[0] if found else None

    def protected(self, names: set[str], taken: Iterable[Field]) -> list[Field]:
        """Protected columns that are not yet among the fields. They serve only the audit, so they reject no row."""
        present = [name for name in dict.fromkeys(self.source.names) if name in names]
        others = {field.name for field in taken}
        return [Field(EXTRA + n, "any", self.find(n), lenient=True) for n in present if EXTRA + n not in others]

    def check(self) -> None:
        if self.missing:
            self.problems.append(f"The header of {self.source.origin} was read as: {listing(self.source.headers, 30)}.")
        if self.problems:
            raise UserError("\n".join(dict.fromkeys(self.problems)))


def users_names(table: str, settings: Settings) -> dict[str, str]:
    """The user's name for each contract column that they have renamed."""
    return {column_name(name): theirs for name, theirs in settings.columns.get(table, {}).items()}


def required_names(table: str, settings: Settings) -> list[str]:
    renamed = users_names(table, settings)
    return [renamed.get(column.name, column.name) for column in contract.TABLES[table] if column.required]


def absent_fields(table: str) -> list[Field]:
    return [Field(c.name, c.kind, required=c.required and not c.may_be_empty) for c in contract.TABLES[table]]


def contract_fields(table: str, source: Source, settings: Settings, protected: set[str]) -> list[Field]:
    matcher, renamed, fields = Matcher(source), users_names(table, settings), []
    for column, field in zip(contract.TABLES[table], absent_fields(table), strict=True):
        setting = f"columns.{table}.{column.name}"
        if column.name in renamed:
            position = matcher.find(renamed[column.name], f"which {setting} names")
        else:
            needed_by = f"which {table} requires" if column.required else None
            position = matcher.find(column.name, needed_by, f" Add it to the header, or give your name in {setting}.")
        fields.append(replace(field, position=position, vocabulary=_vocabulary(table, field, settings)))
    if table == "customers":
        fields += _static_features(matcher, fields, settings.static_features)
        fields += matcher.protected(protected, fields)
    matcher.check()
    return fields


def _vocabulary(table: str, field: Field, settings: Settings) -> tuple[tuple[str, str], ...]:
    given = {column_name(name): words for name, words in settings.values.get(table, {}).items()}.get(field.name, {})
    if not isinstance(given, dict):
        given = dict.fromkeys([given] if isinstance(given, str) else given, IGNORE)
    vocabulary: dict[str, str] = {}
    for theirs, meaning in given.items():
        word, ours = theirs.strip().lower(), "" if meaning is None else str(meaning).strip()
        if ours.lower() == IGNORE:
            # An order that is nobody's is a guest's, and a household that is nobody's is none.
            ours = "" if field.kind == "id" and not field.required else IGNORE
        spellings = (word, f"{word}.0") if word.isdigit() else _YAML_WORDS.get(word, (word,))
        vocabulary |= dict.fromkeys(spellings, ours)
    return tuple(vocabulary.items())


def _static_features(matcher: Matcher, fields: list[Field], names: list[str]) -> list[Field]:
    declared = {field.name: field for field in fields if field.position is not None}
    extras = {}
    for name in names:
        same = declared.get(column_name(name))
        position = same.position if same else matcher.find(name, "which static_features names")
        kind: Kind = next((field.kind for field in declared.values() if field.position == position), "any")
        extras[column_name(name)] = Field(EXTRA + column_name(name), kind, position)
    return list(extras.values())
