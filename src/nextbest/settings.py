"""The dbt vars that nextbest reads: their types, defaults and meanings, declared once."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from nextbest import UserError

CHOICE = r"'([^']+)'"
SOURCES = ("input_dir", "inputs", "experiment")
Count = Annotated[int, Field(ge=0)]
Share = Annotated[float, Field(ge=0, lt=1)]
Text = Annotated[str, StringConstraints(min_length=1)]
Learner = Literal[
    "stack", "t_learner", "x_learner", "s_learner", "dr_learner", "r_learner", "causal_forest", "uplift_forest",
    "uplift_forest_kl", "constant",
]  # fmt: skip
ProbabilityModel = Literal["xgboost", "tabnet", "ft_transformer"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_write_it(cls, value: Any, info: ValidationInfo) -> Any:
        kind = str(cls.model_fields[str(info.field_name)].annotation)
        if isinstance(value, str) and not value.strip():
            raise ValueError("It is empty: if it comes from an environment variable, set that")
        if isinstance(value, bool) and re.search(r"\b(int|float)\b", kind):
            raise ValueError("It should be a number")
        return [value] if isinstance(value, str) and kind.startswith("list") else value


class Format(Section):
    """What a file cannot say about itself."""

    date: Literal["dd/mm/yyyy", "mm/dd/yyyy", "yyyy/mm/dd"] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: str | None = None


class Experiment(Section):
    """One flat file, with a row for each customer who was or was not contacted."""

    path: Path = Field(description="The file, or a ref() or source().")
    treatment: str = Field(description="The column that says which group each customer was in.")
    control: str | bool = Field(description="That column's value for the control group. Any other is an action.")
    outcome: str = Field(description="The column with the result: yes or no, or an amount.")
    id: str | None = Field(None, description="The customer's id column. Unset: customer_id, id, or row 1 onwards.")
    household: str | None = Field(None, description="The household's id column. A household stays in one fold.")
    date: str | None = Field(None, description="The column with the date of the contact, to test on later dates.")
    probability: str | None = Field(None, description="The column with each row's chance of being treated.")
    pre_outcome: str | None = Field(
        None, description="A column with the outcome before the contact: a placebo check if not randomised."
    )
    features: list[str] | None = Field(None, description="The columns to learn from. Unset: all the others.")
    exclude: list[str] = Field([], description="Columns not to learn from, such as any measured after the contact.")
    measured_before: list[str] = Field([], description="Features that look measured after the contact, but were not.")
    randomised: bool = Field(True, description="Whether chance alone decided who was treated.")
    margin: float = Field(
        1.0, gt=-1e12, lt=1e12, description="Profit per conversion or per unit spent; negative for a bad outcome."
    )
    contact_cost: float = Field(0.0, ge=0, lt=1e12, description="The cost of one contact.")
    channel: str = Field("email", description="The channel whose consent and suppressions apply.")
    score: Path | None = Field(None, description="A file of new customers to score. Unset: the experiment's own rows.")


class CustomerValue(Section):
    """Purchase forecasts and lifetime value."""

    horizon_weeks: int = Field(default=13, ge=1, le=5_200, description="The weeks that expected_purchases covers.")
    discount_rate: float = Field(
        default=0.10, ge=0, le=1, description="The yearly rate at which future spend is discounted."
    )
    lifetime_years: float = Field(default=100.0, gt=0, le=100, description="The years that lifetime_value covers.")
    margin: float = Field(default=1.0, gt=0, le=1, description="The share of spend that is profit.")
    covariates: dict[str, str | None] = Field(
        default={"acquisition_channel": None},
        description="Columns that shift the purchase model, each with its reference level; null is the commonest.",
    )
    membership_period_days: float = Field(default=365.0, ge=7, description="The length of one membership term.")
    fit_customers: int = Field(default=200_000, ge=100, description="The most customers that the models are fitted on.")
    contest_cutoffs: int = Field(
        default=2, ge=0, le=20, description="The past dates at which the forecasts are compared."
    )
    contest_customers: int = Field(default=10_000, ge=100, description="The most customers in that comparison.")
    # Strict, because dbt reads this one before it is validated, and there the text 'false' would count as true.
    as_features: bool = Field(
        default=False, strict=True, description="Whether the uplift models also learn from the forecasts."
    )


SECTIONS: dict[str, type[Section]] = {"experiment": Experiment, "customer_value": CustomerValue}


class Settings(Section):
    input_dir: Path | None = Field(None, description="The folder of input tables, such as orders.csv.")
    inputs: dict[str, Text] = Field(
        {}, description="One table's file or relation, as in {orders: \"ref('sales')\"}. It wins over input_dir."
    )
    columns: dict[str, dict[str, Text]] = Field(
        {}, description="Your names for a table's columns, as in {orders: {amount: Net Value}}."
    )
    formats: dict[str, Format] = Field(
        {}, description="A file's date order, decimal mark, encoding or sheet, as in {orders: {date: dd/mm/yyyy}}."
    )
    values: dict[str, dict[str, dict[str, str | bool | None] | list[str] | str]] = Field(
        {}, description="Your words for ours, as in {events: {event: {Bounced: ignore}}}; for an id, those for nobody."
    )
    ignore: list[str] = Field(
        [], description="Unused files and columns that bear on no rule, as in [old_consent.csv, customers.status]."
    )
    experiment: Experiment | None = Field(None, description="One flat file in place of orders and assignments.")
    as_of: date = Field(description="The reference date. Features see what was known before it began. Unset: today.")
    timezone: ZoneInfo = Field(ZoneInfo("UTC"), description="The business's zone, and that of times that name none.")
    output_dir: Path = Field(Path("output"), description="Where the list, the report and the tables are published.")
    publish: bool = Field(True, description="Set it to false for a draft, which changes no history and no live file.")
    waive: list[Literal["consent", "suppressions"]] = Field(
        [], description="Which of consent and suppressions you have no table for. A missing one blocks the list."
    )
    current_suppressions_only: bool = Field(
        False, description="Whether the suppressions table drops a row when it ends. If not, a lost row still holds."
    )
    max_lifted_share: float = Field(
        0.02, ge=0, le=1, description="The share of such a table's suppressions that may vanish in one run."
    )
    max_rejected_share: Share = Field(0.02, description="The share of a table's rows that may be unusable.")
    max_feed_age_days: Count = Field(
        7, lt=40_000, description="The list is blocked if the last order is more days old than this."
    )
    demo_customers: int = Field(20_000, ge=100, description="The simulated retailer's size, when no input is set.")

    static_features: list[str] = Field(
        [], description="Columns of customers to learn from, which you declare fixed since before any campaign."
    )
    feature_inputs: list[str] = Field([], description="Your own models and seeds that your feature families read.")
    learner: Learner = Field("stack", description="The uplift learner. The stack blends several.")
    probability_models: list[ProbabilityModel] = Field(
        [], description="Which of xgboost, tabnet and ft_transformer compete to predict a yes/no outcome."
    )
    retrain: Literal["auto", "now"] = Field("auto", description="auto fits a model when one is due; now, in this run.")
    max_training_rows: int = Field(
        300_000,
        ge=1_000,
        description="The most assignments that an action learns from. Past seven actions, all share seven times this.",
    )
    lift_by: list[str | tuple[str, str]] = Field(
        [], description="Features or pairs to break lift down by at the next fit, as in [fuel, [fuel, order_count]]."
    )

    eligibility: dict[str, Text] = Field(
        {}, description="An SQL condition on customer_features for an action, as in {win_back: order_count > 2}."
    )
    budget: float | None = Field(
        None, ge=0, description="The most that one run may spend on contacts and expected discounts. Unset: no limit."
    )
    holdout_share: Share = Field(0.05, description="The share of households that are never contacted.")
    control_share: Share = Field(0.10, description="The share of chosen households withheld, to measure the effect.")
    explore_share: Share = Field(0.05, description="The share of households given a random action in a month.")
    learning_share: Share = Field(
        0.10, description="The share of each limit, and of the households worth a contact, that tests may take."
    )
    test_size: Count = Field(2_000, description="Households, in both arms, in the test of an action not shown to work.")
    assumed_response_rate: float = Field(
        0.10, gt=0, lt=1, description="The response rate by which an untested action's discounts and slots are planned."
    )
    rotation: Share = Field(0.001, description="The share of the list's value given up so that near-ties take turns.")
    max_allocation_options: int = Field(
        2_000_000, ge=100, description="The most options that the allocator holds in memory. SQL decides the rest."
    )
    salt: str = Field("nextbest", description="Seeds every random draw. It cannot change once a list is logged.")

    psi_warn: float = Field(0.2, gt=0, description="Drift: a PSI above this warns. Unset, it is at most psi_fail.")
    psi_fail: float = Field(
        0.25, gt=0, description="Drift: a PSI above this refits the model, then fails. Unset, it is at least psi_warn."
    )
    max_unsubscribe_rate: Share = Field(0.01, description="Guardrail: unsubscribes per message on a channel.")
    max_complaint_rate: Share = Field(0.003, description="Guardrail: complaints per message on a channel.")
    max_contacts_per_week: float = Field(
        3.0, gt=0, description="Guardrail: last week's messages per customer, from every system."
    )

    customer_value: CustomerValue = Field(CustomerValue(), description="Purchase forecasts and lifetime value.")

    @field_validator("as_of", mode="before")
    @classmethod
    def _one_day(cls, value: Any) -> date:
        # pydantic would take 20260615 for seconds since 1970.
        try:
            return date.fromisoformat(re.sub(r"[ T]00:00:00$", "", str(value)))
        except ValueError:
            raise ValueError("It should be a date with no time of day, such as 2026-06-15") from None

    @property
    def is_demo(self) -> bool:
        return not any(getattr(self, name) for name in SOURCES)


def nearest(name: str, names: Iterable[str], cutoff: float = 0.0) -> str | None:
    spellings = {other.lower(): other for other in sorted(names)}
    return next((spellings[match] for match in get_close_matches(name.lower(), spellings, 1, cutoff)), None)


def means_draft(name: str) -> bool:
    """Whether a var that is not a setting looks like an attempt at `publish: false`."""
    return bool(re.fullmatch(r"(?i)publish[:=].*|draft|dry[-_]?run", name) or nearest(name, ["publish"], 0.8))


def _misnamed(name: str, cutoff: float) -> str | None:
    valid = [*Settings.model_fields, "nextbest"]
    if name in valid:
        return None
    if (start := re.split("[:=]", name)[0]) in valid:
        return f"{name} is not a setting. Write it as {start}: VALUE, with a space after the colon."
    match = "publish: false" if means_draft(name) else nearest(name, valid, cutoff)
    return match and f"{name} is not a setting. Did you mean {match}?"


def parse(given: dict[str, Any], own_names: Iterable[str] = (), shared_names: Iterable[str] = ()) -> Settings:
    """Validate the vars. Each of `own_names` must be a setting; `shared_names` may be a parent project's own."""
    named = [*((name, 0.0) for name in own_names), *((name, 0.8) for name in shared_names)]
    problems = [problem for name, cutoff in named if (problem := _misnamed(name, cutoff))]
    stated = {name: value for name, value in given.items() if value is not None}
    try:
        settings = Settings.model_validate({"as_of": date.min, **stated})
    except ValidationError as error:
        # A value that may have several types fails once for each. The first says enough.
        first = {_place(fault): fault for fault in reversed(error.errors())}
        raise UserError("\n".join([*problems, *map(_explain, reversed(first.values()))])) from None
    if settings.is_demo:
        problems += [
            f"The setting {name} is empty. Fill it in, or remove it to run on the simulated retailer."
            for name in SOURCES
            if name in given
        ]
    if settings.psi_warn > settings.psi_fail:
        # A limit that was left unset gives way to the one that was set.
        if "psi_warn" not in stated:
            settings = settings.model_copy(update={"psi_warn": settings.psi_fail})
        elif "psi_fail" not in stated:
            settings = settings.model_copy(update={"psi_fail": settings.psi_warn})
        else:
            problems.append(
                f"The setting psi_warn ({settings.psi_warn}) cannot be above psi_fail ({settings.psi_fail}). "
                "Lower psi_warn, or raise psi_fail."
            )
    if problems:
        raise UserError("\n".join(problems))
    today = datetime.now(settings.timezone).date()
    return settings if "as_of" in stated else settings.model_copy(update={"as_of": today})


def _place(error: ErrorDetails) -> str:
    return re.sub(
        r"\.(str|bool|(tuple|dict|list)\[.*)$", "", ".".join(part for part in error["loc"] if isinstance(part, str))
    )


def _explain(error: ErrorDetails) -> str:
    place, kind, value = _place(error), error["type"], error["input"]
    if kind == "extra_forbidden":
        section = SECTIONS.get(str(error["loc"][0]), Format)
        return f"{place} is not a setting. Did you mean {nearest(str(error['loc'][-1]), section.model_fields)}?"
    if kind == "missing":
        return f"The setting {place} is required."
    refusal = f"The setting {place} cannot be {value!r}."
    if kind == "zoneinfo_str":
        zone = nearest(str(value), available_timezones(), 0.6) or "Europe/London"
        return f"{refusal} It should be the name of a time zone, such as {zone}."
    if kind in ("model_type", "dict_type"):
        return f"{refusal} It should be a mapping, written as {{name: value}}."
    if kind in ("string_type", "path_type"):
        hint = " YAML reads yes, no, on and off as true or false: put it in quotes." if isinstance(value, bool) else ""
        return f"{refusal} It should be text.{hint}"
    message = f"{refusal} {re.sub('^Input', 'It', error['msg'].removeprefix('Value error, '))}."
    if kind == "literal_error":
        message += f" Did you mean {nearest(str(value), re.findall(CHOICE, error['msg']))}?"
    return message
