"""Counts which notations a column's values fit, and chooses one. What the values leave open is an error."""

import logging
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nextbest import UserError
from nextbest.inputs import notation as nt
from nextbest.inputs.fields import IGNORE, Field
from nextbest.inputs.notation import Notation
from nextbest.settings import Format

log = logging.getLogger(__name__)

STRAY_SHARE = 0.1  # an undeclared column is numbers or times if no more than this share of it is anything else
_FAMILIES = {
    "id": ("id",),
    "number": ("number",),
    "integer": ("number",),
    "boolean": ("boolean",),
    "time": ("time",),
    "measure": ("number", "boolean"),
    "any": ("number", "boolean", "time"),
}
_DECIMALS = {n.pattern for n in nt.NOTATIONS if n.family == "number" and n.setting}
_SIGNS = {"GBP": "£", "EUR": "€", "USD": "$", "US$": "$"}
NOUNS = {"number": "a number", "boolean": "yes or no", "time": "a date"}
_MODELS = {"number": "1234.50", "boolean": "yes and no", "time": "2024-03-04 or 2024-03-04 17:30:00"}


@dataclass
class Census:
    column: Field
    table: str
    place: str  # the file and the header, for messages
    stated: Format
    # Values are counted by the set of patterns that they match, with the first of each as (location, text).
    counts: Counter[frozenset[str]] = field(default_factory=Counter)
    examples: dict[frozenset[str], tuple[str, str]] = field(default_factory=dict)
    currencies: set[str] = field(default_factory=set)

    @staticmethod
    def is_needed(column: Field) -> bool:
        return column.kind in _FAMILIES

    @property
    def notations(self) -> list[Notation]:
        stated = {"number": self.stated.decimal, "time": self.stated.date}
        return [
            n
            for n in (*nt.NOTATIONS, nt.FLOAT_ID)
            if n.family in _FAMILIES[self.column.kind] and (not n.setting or stated[n.family] in (None, n.setting))
        ]

    def afresh(self) -> "Census":
        return replace(self, counts=Counter(), examples={}, currencies=set())

    def add(self, texts: pa.Array, locations: pa.Array, unit: str) -> None:
        texts = self.column.tidy(texts)
        used = texts.filter(pc.not_equal(texts, IGNORE)) if self.column.vocabulary else texts.drop_null()
        values, counts = pc.value_counts(used).flatten()
        if not len(values):
            return
        patterns = [n.pattern for n in self.notations]
        patterns += [nt.CODE] * (self.column.kind == "any") + [nt.SAME_EITHER_WAY] * (nt.DAY_FIRST in self.notations)
        signatures = np.zeros(len(values), np.int64)
        for bit, pattern in enumerate(patterns):
            matched = pc.match_substring_regex(values, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)
            signatures |= matched.astype(np.int64) << bit
            if pattern == nt.ISO.pattern and matched.all():
                break  # nothing else matches these, and patterns are slow to compile
            if pattern in _DECIMALS:
                signs = pc.extract_regex(values.filter(matched), f"(?P<sign>{nt.CURRENCY})").drop_null()
                self.currencies.update(pc.unique(signs.field("sign")).to_pylist())
        for signature, first in zip(*np.unique(signatures, return_index=True), strict=True):
            matches = frozenset(pattern for bit, pattern in enumerate(patterns) if signature >> bit & 1)
            self.counts[matches] += int(counts.to_numpy()[signatures == signature].sum())
            if matches not in self.examples:
                location = locations[pc.index(texts, values[first]).as_py()].as_py()
                self.examples[matches] = (f"{unit} {location or ''}".strip(), values[first].as_py())

    def best(self) -> Notation | None:
        """The notation that fits most values. None means that the column is text."""
        total = self.counts.total()
        if self.column.kind == "id":
            return nt.FLOAT_ID if total and self._fitting(nt.FLOAT_ID.pattern) == total else None
        best = max(self.notations, key=lambda n: self._fitting(n.pattern))
        if self.column.kind != "any":
            return best
        strays = total - self._fitting(*(n.pattern for n in self.notations if n.family == best.family))
        # A column of F with the odd M is no yes-or-no column with strays.
        allowed = 0 if best is nt.BOOLEAN or total < 3 else max(1, STRAY_SHARE * total)
        is_code = best.family == "number" and self._fitting(nt.CODE)
        return None if is_code or strays > allowed else best

    def is_decisive(self) -> bool:
        """Whether these values are enough to go on with. What the choice then fails to read is looked at again."""
        best = self.best()
        if best is None:
            return self.column.kind == "id" or self._fitting(nt.CODE) > 0 or not self._partly_numbers()
        return not self._tied_with(best) and not self._mixes_currencies()

    def is_reopened_by(self, misfits: "Census", fitted: int) -> bool:
        """Whether the values that the best notation failed to read could change the choice."""
        best, count = self.best(), misfits.counts.total()
        assert best
        another_fits = any(matches and best.pattern not in matches for matches in misfits.counts)
        another_currency = not misfits.currencies <= self.currencies
        return another_fits or another_currency or self.column.kind in ("id", "any") or count > fitted

    def verdict(self) -> Notation | None:
        """The best notation, once every value that matters has been counted."""
        best, total = self.best(), self.counts.total()
        if best is None:
            if self._partly_numbers() and not self._fitting(nt.CODE):
                example = self._example(without=[n.pattern for n in self.notations if n.family == "number"])
                log.warning("%s mixes numbers with text (%s), so it is read as categories.", self.place, example)
            return None
        if self._mixes_currencies():
            raise UserError(f"{self.place} mixes currencies ({', '.join(sorted(self.currencies))}). Convert it to one.")
        setting = f"formats.{self.table}.{'date' if best.family == 'time' else 'decimal'}"
        rivals = self._rivals(best)
        for rival in rivals:
            if against := self._example(rival.pattern, without=[best.pattern]):
                raise UserError(
                    f"{self.place}: some values fit only {best.name} ({self._example(best.pattern, [rival.pattern])}) "
                    f"and some only {rival.name} ({against}). Correct the file, or set {setting} to "
                    f"{_choices([best, rival])} to have the others rejected."
                )
        tied = self._tied_with(best)
        if tied and (example := self._example(best.pattern, without=[nt.SAME_EITHER_WAY, nt.WHOLE.pattern])):
            raise UserError(
                f"{self.place}: the values fit both {best.name} and {tied[0].name} ({example}). "
                f"Set {setting} to {_choices([best, *tied])}."
            )
        misfits = total - self._fitting(best.pattern)
        if 2 * misfits > total and not self.column.lenient:
            stated = self.stated.date if best.family == "time" else self.stated.decimal
            raise UserError(
                f"{self.place}: {misfits:,} of {total:,} values cannot be read as {NOUNS[best.family]} "
                f"({self._example(without=[best.pattern])}). Write them like {_MODELS[best.family]}"
                + (f", or map them in values.{self.table}.{self.column.name}" if self.column.kind == "boolean" else "")
                + (f", or change {setting}." if stated and best.family != "boolean" else ".")
            )
        return best

    def context(self, notation: Notation, zone: str) -> nt.Context:
        example = next((text for matches, (_, text) in self.examples.items() if notation.pattern in matches), "")
        return nt.Context(zone, example, tuple(sorted(self.currencies)))

    def _mixes_currencies(self) -> bool:
        return len({_SIGNS.get(sign, sign) for sign in self.currencies}) > 1

    def _fitting(self, *patterns: str) -> int:
        return sum(count for matches, count in self.counts.items() if not matches.isdisjoint(patterns))

    def _partly_numbers(self) -> bool:
        return 2 * self._fitting(*(n.pattern for n in self.notations if n.family == "number")) > self.counts.total()

    def _rivals(self, best: Notation) -> list[Notation]:
        return [n for n in self.notations if best.setting and n.setting and n.family == best.family and n is not best]

    def _tied_with(self, best: Notation) -> list[Notation]:
        # One mistyped day, as in 32/03/24, must not be enough to choose year-first.
        enough = 1 if best is nt.YEAR_FIRST else self._fitting(best.pattern)
        return [n for n in self._rivals(best) if self._fitting(n.pattern) >= enough]

    def _example(self, pattern: str | None = None, without: list[str] | None = None) -> str:
        for matches, (location, text) in self.examples.items():
            if (pattern is None or pattern in matches) and matches.isdisjoint(without or ()):
                return f"{location}: {text[:60]}" if location else text[:60]
        return ""


def _choices(notations: list[Notation]) -> str:
    return " or ".join(f'"{n.setting}"' if n.family == "number" else str(n.setting) for n in notations)
