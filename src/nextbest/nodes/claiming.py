"""The first step of a run: does this history own the output folder? If so, a run that publishes clears the old list."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nextbest import UserError, engine
from nextbest.engine import Relation
from nextbest.nodes.inputs import invocation_of, settings_of
from nextbest.output import OWNER_FILE, Owner, cannot_write, withdraw_list
from nextbest.project import read_output_dir
from nextbest.settings import means_draft

CLAIM = pa.schema(
    dict.fromkeys(["database_path", "output_folder", "refusal", "message"], pa.string())
    | {"published_run": pa.int32(), "is_cleared": pa.bool_()}
)


def claim_output(
    session: Any, given_vars: Relation, checked_settings: Relation, run_log: Relation, decision_log: Relation
) -> pa.Table:
    invocation, database = invocation_of(given_vars), engine.database_path(session)
    if engine.rows(checked_settings)[0]["message"]:
        return _row(is_cleared=invocation["is_publishing"] and _clear_despite_settings(invocation, database))

    settings = settings_of(checked_settings)
    folder = settings.output_dir.resolve()
    row: dict[str, Any] = {"database_path": str(database), "output_folder": str(folder)}
    us = Owner.at(database, folder, invocation["target"], invocation["state_schema"])
    try:
        if invocation["replaces_draft"]:
            withdraw_list(folder / "draft")
        if settings.publish:
            last = _last_list(folder, us, engine.rows(run_log, "run_number"), decision_log)
            # A run that was killed just after it had put its list out has yet to be logged as published.
            row["published_run"] = last.get("run_number")
            if invocation["is_publishing"]:
                us.claim(folder, last.get("run_id"))
                withdraw_list(folder)
                row["is_cleared"] = True
    except UserError as error:
        row["refusal"] = str(error)
    except OSError as error:
        row["refusal"] = cannot_write(folder, error)
    return _row(**row, message=row.get("refusal") if invocation["is_publishing"] else None)


def _row(**values: Any) -> pa.Table:
    return pa.Table.from_pylist([values], CLAIM)


def _clear_despite_settings(invocation: dict[str, Any], database: Path) -> bool:
    """A wrong setting blocks the run too. It may have chosen the wrong history, so only the database is compared."""
    given, typed = invocation["settings"], set(invocation["command_line_names"]) - {"publish"}
    if given.get("publish") not in (None, True) or any(name == "nextbest" or means_draft(name) for name in typed):
        return False  # it may have been meant as a draft
    with suppress(UserError, OSError):
        folder = read_output_dir(given, Path(invocation["project_dir"]), invocation["command_line_names"])
        if (owner := Owner.of(folder)) and owner.is_kept_in(database, folder) and owner.target == invocation["target"]:
            withdraw_list(folder)
            return True
    return False


def _last_list(folder: Path, us: Owner, runs: list[dict[str, Any]], decision_log: Relation) -> dict[str, Any]:
    """The run of ours that last published a list here, if any. Raises if the folder is another history's."""
    owner = Owner.of(folder)
    if owner is None:
        return _adopted(folder, us, runs, decision_log)
    if not owner.is_kept_in(us.database, folder) or owner.target != us.target:
        raise _refusal(folder, us, f"belongs to the history in {owner.database}, target {owner.target}")
    if owner.state_schema != us.state_schema and owner.state_schema.endswith("_demo_state"):
        shutil.rmtree(folder / "lists", ignore_errors=True)  # a project starts on the simulated retailer
        return {}
    last = next((run for run in runs if run["run_id"] == owner.run_id), {})
    if owner.run_id and not last:
        raise _refusal(folder, us, f"has a list from the history {owner.state_schema} that this run's does not hold")
    return last


def _adopted(folder: Path, us: Owner, runs: list[dict[str, Any]], decision_log: Relation) -> dict[str, Any]:
    """A folder with no owner is ours if we logged the last decisions that were published in it."""
    path = folder / "tables/decisions.parquet"
    if not path.exists() or not len(published := pq.read_table(path, columns=["as_of", "decision_id"])):
        return {}
    day = pc.max(published["as_of"]).as_py()
    logged = engine.collect(decision_log, as_of=day)["decision_id"]
    if len(published.filter((pc.field("as_of") == day) & ~pc.field("decision_id").isin(logged))):
        raise _refusal(folder, us, f"has a list for {day} that this history does not hold")
    last = next((run for run in reversed(runs) if run["is_published"]), {})
    if last.get("run_number") == 0:  # Format 1 left no owner in the folder, but its last run says where it was.
        original = Owner.at(Path(last["database_path"]).resolve(), Path(last["output_folder"]))
        if original.database.exists() and not original.is_kept_in(us.database, folder):
            raise _refusal(folder, us, f"belongs to the history in {original.database}, of which this is a copy")
    if (csv := folder / "contact_list.csv").is_file() and not (kept := folder / f"lists/{day}.csv").exists():
        kept.parent.mkdir(exist_ok=True)
        shutil.copy(csv, kept)
    return last


def _refusal(folder: Path, us: Owner, cause: str) -> UserError:
    return UserError(
        f"{folder} {cause}, so no file was touched. This run's history is {us.state_schema} in {us.database}, "
        f"target {us.target}.\n"
        "To look, set publish: false. To keep a history apart, give it its own output_dir.\n"
        "If the database was lost, restore its latest backup. If the inputs' settings were left out, give them.\n"
        f"To move the history here for good, remove the old database and {folder / OWNER_FILE}.\n"
        "To start afresh, without the earlier decisions, remembered bars and erasures, move the folder aside."
    )
