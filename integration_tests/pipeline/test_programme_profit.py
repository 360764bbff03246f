"""The whole programme's profit, against the same comparison made by hand on 200 households."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

START, TODAY = pd.Timestamp("2026-05-01"), pd.Timestamp("2026-06-15")
IDS = np.arange(200)
REACHABLE = IDS >= 50
random = np.random.default_rng(0)
BEFORE = random.integers(0, 200, 200)
DURING = BEFORE // 4 + random.integers(0, 20, 200) + 12 * REACHABLE
SERVICED, JOINED = random.random(200) < 0.2 + 0.2 * REACHABLE, random.random(200) < 0.1 + 0.1 * REACHABLE
EARNED = 0.25 * DURING + 30 * SERVICED + 8 * JOINED
SENDS = pd.DataFrame({"customer_id": IDS, "decision_id": IDS, "arm": np.where(REACHABLE, "treated", "holdout")}).assign(
    as_of=START, holdout_share=0.25, expected_cost=0.5
)
ACTIONS = pd.DataFrame(
    [
        ("offer", "orders", None, "spend", 0.25),
        ("service", "orders", "service", "conversion", 30),
        ("club", "conversions", None, "conversion", 8),
    ],
    columns=["action_id", "outcome_source", "outcome_category", "outcome", "margin"],
)


def orders(ids, day, amount, category="food"):
    ordered_on = START + timedelta(day)
    return pd.DataFrame({"customer_id": ids, "amount": amount}).assign(
        category=category, ordered_on=ordered_on, known_on=ordered_on
    )


@pytest.fixture
def measure(model_sql):
    sales = [
        orders(IDS, -365, BEFORE),
        orders(IDS, 0, DURING),
        *[orders(IDS[SERVICED], 3, 60, "service")] * 2,  # two lines of one visit
        orders(IDS[JOINED], 5, 40),  # the till's record of the conversion
        orders(IDS[::3], -366, 999),
        orders(IDS[::3], (TODAY - START).days, 999),
    ]
    joined_on = START + timedelta(5)
    model_sql.give(
        staged_actions=ACTIONS,
        staged_orders=pd.concat(sales),
        staged_conversions=pd.DataFrame({"customer_id": IDS[JOINED]}).assign(
            action_id="club", converted_at=joined_on, known_on=joined_on
        ),
        audience=pd.DataFrame({"customer_id": IDS, "household_id": IDS}),
        household_draws=pd.DataFrame({"household_id": IDS, "holdout_draw": IDS / 200}),
        decision_log=SENDS,
    )
    return lambda **tables: model_sql.give(**tables).run("programme_incrementality").iloc[0]


def by_hand(earned=EARNED, among=IDS):
    """The extra margin, before costs, and half the width of its interval."""
    before, during, reachable = 0.25 * BEFORE[among], earned[among], REACHABLE[among]
    adjusted = during - np.polyfit(before, during, 1)[0] * before
    ours, held = adjusted[reachable], adjusted[~reachable]
    error = np.sqrt(ours.var() / len(ours) + held.var() / len(held))
    return len(ours) * (ours.mean() - held.mean()), 1.96 * len(ours) * error


def test_profit_is_the_adjusted_gap_to_the_holdout_less_the_cost(measure):
    found, (margin, half_width) = measure(), by_hand()
    assert (found.started_on, found.n_reachable, found.n_holdout, found.cost) == (START, 150, 50, 75)
    assert found.incremental_profit == pytest.approx(margin - 75)
    assert found.incremental_profit_high - found.incremental_profit == pytest.approx(half_width, rel=0.01)


def test_customers_who_left_take_their_costs_with_their_sales(measure):
    found = measure(audience=pd.DataFrame({"customer_id": IDS[:160], "household_id": IDS[:160]}))
    assert found.incremental_profit == pytest.approx(by_hand(among=IDS[:160])[0] - 110 * 0.5)


def test_a_message_that_was_taken_off_and_not_put_back_costs_nothing(measure):
    changes = pd.DataFrame({"decision_id": [60, 61, 62, 62], "revision": [2, 2, 2, 3], "is_listed": [0, 0, 0, 1]})
    assert measure(list_log=changes.assign(as_of=START)).cost == 74


def test_a_retired_actions_conversions_count_as_the_orders_that_they_were(measure):
    margin = by_hand(EARNED + (0.25 * 40 - 8) * JOINED)[0]
    assert measure(staged_actions=ACTIONS[:2]).incremental_profit == pytest.approx(margin - 75)


@pytest.mark.parametrize("share", [0, 0.01])
def test_a_day_with_too_small_a_holdout_is_passed_over(measure, share):
    everybody = SENDS.assign(as_of=START + timedelta(9), decision_id=IDS + 200, arm="treated", holdout_share=share)
    assert measure(decision_log=pd.concat([SENDS, everybody])).incremental_profit == pytest.approx(by_hand()[0] - 75)


def test_households_that_were_in_the_holdout_for_part_of_the_time_are_left_out_with_their_costs(measure):
    grown = SENDS[:1].assign(as_of=START + timedelta(9), holdout_share=0.4)
    margin = by_hand(among=np.r_[:50, 80:200])[0]
    assert measure(decision_log=pd.concat([SENDS, grown])).incremental_profit == pytest.approx(margin - 120 * 0.5)
