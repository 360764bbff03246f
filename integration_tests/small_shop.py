"""A shop of 900 customers, in pairs, with one e-mail. Its tests see only files, commands and public tables."""

import shutil

import pandas as pd

FIRST_DAY, SECOND_DAY = "2025-11-03", "2025-11-04"
TO_THE_LIST = ("--select", "+published_list")
SETTINGS = {"input_dir": "export", "timezone": "Europe/London", "max_feed_age_days": 30, "budget": 5}
IDS = [f"{number:07}" for number in range(900)]


def people(first, stop):
    """The first of each pair in a range of numbers."""
    return IDS[first:stop:2]


def with_housemates(ids):
    return {IDS[int(text) ^ other] for text in ids for other in (0, 1)}


SUPPRESSED, WITHDRAWN, UNSUBSCRIBED = people(0, 100), people(100, 160), people(160, 220)


def rows(ids, **columns):
    return pd.DataFrame({"customer_id": list(ids)}).assign(**columns)


def clean_export():
    granted = rows(IDS, purpose="email", granted="yes", effective_at="2025-01-01T09:00:00Z")
    withdrawn = rows(WITHDRAWN, purpose="email", granted="no", effective_at="2025-06-01T09:00:00Z")
    unsubscribed = rows(UNSUBSCRIBED, occurred_at="2025-03-01 10:00", event="unsubscribe")
    return {
        "customers": rows(IDS, household_id=[f"{number // 2 + 1000}" for number in range(len(IDS))]),
        "orders": pd.concat(rows(IDS, ordered_at=day, amount=20) for day in ("2025-05-05", "2025-11-02")),
        "actions": pd.DataFrame(
            [{"action_id": "offer", "channel": "email", "window_days": 7, "margin": 10, "contact_cost": 0.1}]
        ),
        "consent": pd.concat([granted, withdrawn]),
        "suppressions": rows(SUPPRESSED, reason="bereavement", starts_at="2025-09-01", ends_at=None),
        "events": pd.concat([unsubscribed, rows(IDS[-50:], occurred_at="2025-11-01 10:00", event="email_open")]),
    }


def write(workspace, tables):
    shutil.rmtree(folder := workspace.folder / "export", ignore_errors=True)
    folder.mkdir()
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)


def listed(workspace, name="contact_list.csv"):
    return pd.read_csv(workspace.output / name, dtype=str)


def barred(workspace):
    """Everybody whom a suppression or consent keeps off the list. A list draws only some of the others."""
    found = set(
        workspace.table("candidates where regexp_matches(excluded_because, 'suppressed|no_consent')").customer_id
    )
    assert not found & set(listed(workspace).customer_id)
    return found


def history(workspace):
    names = workspace.sql("select table_name from duckdb_tables() where schema_name = 'main_state'").table_name
    return {name: workspace.sql(f"from main_state.{name} order by all").to_csv() for name in names}


def live_files(workspace):
    paths = (path for path in workspace.output.rglob("*") if path.is_file() and "draft" not in path.parts[-3:])
    return {path.relative_to(workspace.output): path.read_bytes() for path in paths}
