"""Drive the dbt project through weekly runs from no campaign history, with simulated customers answering its lists.

python benchmarks/replay.py FOLDER [--customers N] [--weeks W]
"""

import argparse
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
from workspace import Workspace

from nextbest import DBT_PROJECT
from nextbest.simulator import EffectCollapse, FeedBreak, Retailer, UnsubscribeSpike

START = date(2026, 1, 5)


def week(number):
    return START + timedelta(weeks=number)


SHOCKS = [
    FeedBreak("orders", week(10), week(12) + timedelta(days=1)),
    EffectCollapse("club_upgrade", week(14)),
    UnsubscribeSpike("sms", week(23)),
]


class Replay:
    def __init__(self, workspace, retailer):
        self.workspace, self.retailer, self.sent = workspace, retailer, []
        workspace.settings["input_dir"] = "exports"

    def export(self, day):
        self.retailer.write(self.workspace.folder / "exports", day)
        self.workspace.settings["as_of"] = day

    def run(self, day, *arguments):
        """Export, build, and send whatever was published for that day."""
        self.export(day)
        run = self.workspace.attempt("build", "--exclude-resource-type", "unit_test", *arguments)
        if (self.workspace.output / "contact_list.csv").exists():
            self.send(day)
        return run

    def send(self, day):
        contacts = pd.read_csv(self.workspace.output / "contact_list.csv", dtype=str)
        truth = contacts.merge(self.retailer.effects(day).to_pandas())
        truth = truth.merge(pd.read_csv(DBT_PROJECT / "seeds/actions.csv").drop(columns="channel"))
        truth["profit"] = (
            truth.uplift * truth.margin - truth.contact_cost - truth.discount_cost * truth.outcome_if_treated
        )
        self.retailer.send(contacts, day)
        self.sent.append(truth.assign(as_of=pd.Timestamp(day))[["as_of", "action_id", "decision_id", "profit"]])

    def months(self):
        """Each action's measured profit by month, beside the true profit of the same closed decisions."""
        sent = pd.concat(self.sent).merge(self.workspace.sql("select decision_id, chosen_by from decisions"))
        sent["campaign_id"] = "nextbest " + sent.as_of.dt.strftime("%Y-%m-%d") + " " + sent.chosen_by
        closed = sent.merge(self.workspace.sql("select action_id, campaign_id, month from campaigns where is_closed"))
        true = closed.groupby(["action_id", "month"]).profit.sum().rename("true_profit").reset_index()
        months = true.merge(self.workspace.table("incrementality")).dropna()
        return months.assign(
            covered=months.true_profit.between(months.incremental_profit_low, months.incremental_profit_high)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--customers", type=int, default=20_000)
    parser.add_argument("--weeks", type=int, default=26)
    given = parser.parse_args()
    replay = Replay(Workspace(given.folder), Retailer(given.customers, 1, START, 7 * given.weeks, shocks=SHOCKS))
    print("week | messages | true profit per 1,000 customers | sent by model, rule | failed tests")
    for number in range(given.weeks + 1):
        run = replay.run(week(number))
        customers = replay.workspace.sql("select count(*) as n from audience").n.item()
        sent_by = replay.workspace.table("action_evidence").sent_by
        profit = 1000 * replay.sent[-1].profit.sum() / customers
        modes = f"{(sent_by == 'model').sum()}, {(sent_by == 'rule').sum()}"
        print(number, len(replay.sent[-1]), round(profit, 1), modes, " ".join(run.failed()), sep=" | ", flush=True)
    months = replay.months()
    print(f"\n{months.covered.sum()} of {len(months)} monthly intervals cover the true profit.")
    print(f"The programme's true profit is {pd.concat(replay.sent).profit.sum():,.0f}.")
    for query in (
        "from programme_incrementality",
        "select as_of, scope, subject, event, reason from control_log order by event_number",
        "select trained_on, action_id, fit_reason, verdict, promoted, promotion_reason from promotions order by all",
    ):
        print(replay.workspace.sql(query).to_string(index=False), end="\n\n")


if __name__ == "__main__":
    main()
