"""The input tables and their columns, declared once."""

from dataclasses import dataclass
from typing import Literal

# `id` is text kept as written, but for surrounding spaces. `label` is a word that must match across tables, so it is
# also lower-cased. `time` is a timestamp on the business's own clock.
Kind = Literal["id", "label", "number", "integer", "boolean", "time"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    required: bool = False
    may_be_empty: bool = False  # the column is required, but a row may leave it blank


def _columns(declaration: str) -> tuple[Column, ...]:
    """Parse `name:kind` words. `*` after the name marks a required column, `?` one whose values may still be blank."""
    pairs = (word.split(":") for word in declaration.split())
    return tuple(
        Column(name.rstrip("*?"), kind, name[-1] in "*?", name[-1] == "?")  # type: ignore[arg-type]
        for name, kind in pairs
    )


TABLES: dict[str, tuple[Column, ...]] = {
    name: _columns(declaration)
    for name, declaration in {
        "orders": "customer_id?:id ordered_at*:time amount*:number order_id:id line_id:id category:label "
        "sales_channel:label site_id:id loaded_at:time",
        "customers": "customer_id*:id created_at:time household_id:id site_id:id acquisition_channel:label "
        "effective_at:time loaded_at:time",
        "actions": "action_id*:id channel*:label window_days*:integer margin*:number contact_cost*:number "
        "discount_cost:number outcome:label outcome_category:label cooldown_days:integer resource:label "
        "mot_window_days:integer requires:label",
        "assignments": "campaign_id*:id action_id*:id customer_id*:id assigned_at*:time treated*:boolean "
        "probability:number randomised:boolean loaded_at:time",
        "conversions": "customer_id*:id action_id*:id converted_at*:time amount:number loaded_at:time",
        "consent": "customer_id*:id purpose*:label granted*:boolean effective_at*:time loaded_at:time",
        "suppressions": "customer_id*:id reason:label starts_at:time ends_at:time channel:label loaded_at:time",
        "contacts": "customer_id*:id channel*:label sent_at*:time action_id:id decision_id:id loaded_at:time",
        "channels": "channel*:label max_contacts_per_fortnight*:integer max_sends:integer",
        "capacity": "resource*:label slots*:number site_id:id",
        "stock": "action_id*:id site_id*:id units*:number",
        "vehicles": "customer_id*:id vehicle_id*:id effective_at*:time first_registered_at:time fuel:label "
        "mot_due_at:time disposed_at:time loaded_at:time",
        "workshop_jobs": "customer_id*:id done_at*:time job*:label vehicle_id:id code:label loaded_at:time",
        "bikes": "customer_id*:id bike_id*:id acquired_at*:time is_electric:boolean disposed_at:time loaded_at:time",
        "memberships": "customer_id*:id started_at*:time tier:label renews_at:time ended_at:time loaded_at:time",
        "events": "customer_id*:id occurred_at*:time event*:label channel:label loaded_at:time",
        "bookings": "customer_id*:id booked_at*:time booked_for*:time category*:label cancelled_at:time loaded_at:time",
        "sites": "site_id*:id catchment_type:label catchment_population:number catchment_income:number",
        "local_conditions": "site_id*:id observed_at*:time temperature:number rainfall:number fuel_price:number "
        "loaded_at:time",
        "school_holidays": "starts_at*:time ends_at*:time site_id:id",
    }.items()
}
