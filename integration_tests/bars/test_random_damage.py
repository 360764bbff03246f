"""Whatever happens to the exports, nobody who was ever barred is listed. NEXTBEST_SEEDS=N tries more histories."""

import os

import numpy as np
import pandas as pd
import pytest
from small_shop import (
    FIRST_DAY,
    IDS,
    SUPPRESSED,
    UNSUBSCRIBED,
    WITHDRAWN,
    barred,
    clean_export,
    listed,
    rows,
    with_housemates,
    write,
)

SPELLINGS = [str, lambda text: text.lstrip("0") or "0", "{}.0".format, " {} ".format, "00{}".format]
WORDS = ["unsubscribe", "Unsubscribed", "OPT-OUT", "Marked Email as Spam", "complained"]


def miswritten(rng, table, column="customer_id"):
    return table.assign(**{column: [rng.choice(SPELLINGS)(text) for text in table[column]]})


def damaged(rng, table):
    """Rows are lost from either end or at random, or repeated. Sometimes only the header is left."""
    n, share = len(table), rng.uniform(0.3, 0.97)
    ways = [table[: int(share * n)], table[-int(share * n) :], table[rng.random(n) < share], pd.concat([table] * 2)]
    return [*ways, table[:0]][rng.integers(5)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("NEXTBEST_SEEDS", 1))))
def test_nobody_barred_is_ever_listed(first_day, tmp_path, seed):
    rng, shop, true = np.random.default_rng(seed), first_day.copy(tmp_path), clean_export()
    expected, published = with_housemates(SUPPRESSED) | {*WITHDRAWN, *UNSUBSCRIBED}, 0
    days = pd.date_range(FIRST_DAY, periods=5, freq="7D")[1:]
    # One run is blocked, by a file that should not be there.
    for day, is_blocked in zip(days, [*rng.permutation([True, False, False]), False], strict=True):
        dead, withdrew, left = rng.choice(IDS, (3, 15))
        at = f"{day - pd.Timedelta(hours=5):%Y-%m-%dT%H:%M:%SZ}"
        new = {
            "suppressions": rows(dead, reason=rng.choice(["bereavement", None], 15), ends_at=None),
            "consent": rows(
                withdrew, purpose=rng.choice(["email", "all", "E-mail"], 15), granted="no", effective_at=at
            ),
            "events": rows(left, occurred_at=at, event=rng.choice(WORDS, 15)),
        }
        export = true | {name: pd.concat([damaged(rng, true[name]), miswritten(rng, new[name])]) for name in new}
        export["consent"] = pd.concat([export["consent"], true["consent"].query("granted == 'yes'")[::2]])
        customers = miswritten(rng, true["customers"][rng.random(len(IDS)) < 0.9], "household_id")
        export["customers"] = customers.assign(
            household_id=customers.household_id.mask(rng.random(len(customers)) < 0.2)
        )
        write(shop, export | ({"unsubscribes": new["events"]} if is_blocked else {}))
        true |= {name: pd.concat([true[name], new[name]]) for name in new}
        expected |= with_housemates(dead) | {*withdrew, *left}

        run = shop.attempt("run", "--select", "+published_list", as_of=day.date())
        assert (run.code != 0) == is_blocked != (shop.output / "contact_list.csv").exists(), run.log[-3000:]
        if not is_blocked:
            assert expected & set(customers.customer_id) <= barred(shop)
            published += len(listed(shop))
    assert published > 50
