"""The default input: a simulated retailer whose customers answer the lists of earlier runs."""

from pathlib import Path

import pyarrow.compute as pc

from nextbest import engine
from nextbest.engine import Relation
from nextbest.settings import Settings
from nextbest.simulator import Retailer

SEED = 1
# The retailer grows quickly. A demo left for longer than this starts again.
LIFETIME_DAYS = 120


def write_demo(folder: Path, settings: Settings, sent_messages: Relation) -> None:
    engine.say(f"No input is set, so this run uses a simulated retailer with {settings.demo_customers:,} customers.")
    sent = engine.collect(sent_messages, "decision_id")
    days = sorted(day for day in sent["as_of"].unique().to_pylist() if day < settings.as_of)
    if days and (settings.as_of - days[0]).days > LIFETIME_DAYS:
        days = []
    start = min(days, default=settings.as_of)
    retailer = Retailer(settings.demo_customers, SEED, start, LIFETIME_DAYS, campaigns=True)
    for day in days:
        retailer.send(sent.filter(pc.field("as_of") == day), day)
    retailer.write(folder, settings.as_of)
