"""The messages that customers get, and what they do online."""

import numpy as np
import pyarrow as pa

from nextbest.simulator.club import Club
from nextbest.simulator.estate import Action
from nextbest.simulator.people import People
from nextbest.simulator.permissions import CHANNELS, EMAIL, Permissions
from nextbest.simulator.rows import (
    EVENING,
    MORNING,
    YEAR,
    Array,
    Columns,
    Rows,
    arrivals,
    in_opening_hours,
    named,
    stack,
)
from nextbest.simulator.shocks import UnsubscribeSpike

EVENTS = ("email_open", "email_click", "app_open", "web_session", "benefit_use", "unsubscribe", "complaint")
OTHER_SENDS_A_YEAR = (20, 1.5, 1, 14)  # by channel
UNSUBSCRIBE_RATE, COMPLAINT_RATE, CLICK_RATE = 0.003, 0.0004, 0.25


class Engagement:
    def __init__(self, rng: np.random.Generator, people: People, permissions: Permissions) -> None:
        self.rng, self.people, self.permissions, n = rng, people, permissions, people.size
        self.open_rate = rng.beta(0.6 + 1.5 * people.digital, 1.8)
        has_app = rng.random(n) < 0.15 + 0.45 * people.digital + 0.25 * people.loyalty
        online = (0.3 + people.digital) * (0.3 + people.loyalty) / YEAR
        self.app_opens = self._draw(has_app * online * rng.gamma(2, 45, n), people.active_until)
        self.web_sessions = self._draw(online * rng.gamma(2, 15, n), people.active_until)

        # Other systems go on writing to customers who have lapsed.
        pressure, horizon = rng.gamma(3, 1 / 3, n) / YEAR, np.full(n, people.estate.horizon)
        others = []
        for channel, rate in enumerate(OTHER_SENDS_A_YEAR):
            sent = self._draw(rate * pressure * (has_app | (CHANNELS[channel] != "push")), horizon)
            sent = sent[np.unique(sent.day * n + sent.customer, return_index=True)[1]]
            sent = sent[permissions.allow(sent.customer, channel, sent.day)]
            others.append(self._deliver(sent.customer, channel, sent.day, action=-1))
        self._others = stack(*others)
        self._ours = self._complaints = self._others[np.arange(0)]
        self._decision_ids: list[str | None] = []

    def _draw(self, rate: Array, ends: Array) -> Rows:
        customer, day = arrivals(self.rng, rate, self.people.joined, ends)
        return Rows(customer=customer, day=day, key=np.arange(len(day)))

    def _deliver(self, customer: Array, channel: int, day: Array | int, action: int) -> Rows:
        interest = (channel == EMAIL) * self.open_rate[customer] * np.where(day < self.people.lapses[customer], 1, 0.3)
        key = (customer * 100_003 + day) * 64 + action
        draw = self.people.luck(key, "opens")
        reaction = {"opened": draw < interest, "clicked": draw < interest * CLICK_RATE}
        return Rows(customer=customer, channel=channel, day=day, action=action, key=key, **reaction)

    def send(self, action: Action, customer: Array, day: int, decision_ids: list[str | None]) -> None:
        estate, channel = self.people.estate, CHANNELS.index(action.channel)
        sent = self._deliver(customer, channel, day, list(estate.actions).index(action.action_id))
        self._ours = stack(self._ours, sent)
        self._decision_ids += decision_ids
        spikes = [shock for shock in estate.shocks if isinstance(shock, UnsubscribeSpike)]
        factor = max((spike.factor for spike in spikes if spike.hits(action.channel, estate.date(day))), default=1)
        leaves, complains = (self.people.luck(sent.key, answer) / factor for answer in ("unsubscribes", "complains"))
        self.permissions.unsubscribe(customer[(leaves < UNSUBSCRIBE_RATE) | (complains < COMPLAINT_RATE)], channel, day)
        self._complaints = stack(self._complaints, sent[complains < COMPLAINT_RATE])

    def contacts(self, first: float, end: float) -> Rows:
        """Every system's sends in a period, ours first."""
        others = self._others.between(first, end)
        subscribed = others.day <= self.permissions.unsubscribed[others.customer, others.channel]
        return stack(self._ours.between(first, end), others[subscribed])

    def tables(self, club: Club) -> dict[str, Columns]:
        sent, changes = self.contacts(-np.inf, np.inf), self.permissions.changes()
        left = changes[~changes.granted & (changes.purpose < len(CHANNELS))]
        sources: tuple[tuple[Rows, Array | int], ...] = (
            (sent[sent.opened], EMAIL),
            (sent[sent.clicked], EMAIL),
            (self.app_opens, -1),
            (self.web_sessions, -1),
            (club.benefit_uses(), -1),
            (Rows(customer=left.customer, day=left.day, key=0), left.purpose),
            (self._complaints, self._complaints.channel),
        )
        events = stack(
            *(
                Rows(customer=rows.customer, day=rows.day, key=rows.key, event=event, channel=channel)
                for event, (rows, channel) in enumerate(sources)
            )
        )
        occurred_at = in_opening_hours(events.day, events.key)
        decision_ids = pa.array(self._decision_ids, pa.string())
        return {
            "contacts": {
                "customer_id": sent.customer,
                "channel": named(CHANNELS, sent.channel),
                "sent_at": sent.day + MORNING,
                "action_id": named(list(self.people.estate.actions), sent.action),
                "decision_id": pa.concat_arrays([decision_ids, pa.nulls(len(sent) - len(decision_ids), pa.string())]),
            },
            "events": {
                "customer_id": events.customer,
                "occurred_at": np.where(events.event == EVENTS.index("unsubscribe"), events.day + EVENING, occurred_at),
                "event": named(EVENTS, events.event),
                "channel": named(CHANNELS, events.channel),
            },
        }
