"""Settings and inputs. A fault comes back as a row with a `message`, which SQL raises without a traceback."""

import json
import os
from pathlib import Path
from typing import Any

import pyarrow as pa

from nextbest import UserError, engine
from nextbest.engine import Relation
from nextbest.inputs import column_name, resolve, unused
from nextbest.inputs.erased import blank_erased
from nextbest.nodes.demo import write_demo
from nextbest.project import read_settings, target_path
from nextbest.settings import Settings

# What a flat experiment stands in for.
EXPERIMENT_TABLES = ("orders", "customers", "actions", "assignments", "conversions")


def check_settings(given_vars: Relation) -> pa.Table:
    invocation = invocation_of(given_vars)
    folder = Path(invocation["project_dir"])
    try:
        if (threads := os.environ.get("NEXTBEST_THREADS")) and not (threads.isdigit() and int(threads)):
            raise UserError(f"NEXTBEST_THREADS is {threads}. Set it to a whole number above 0, or unset it.")
        settings = read_settings(invocation["settings"], folder, invocation["command_line_names"])
    except UserError as error:
        return _fault(error)
    experiment = settings.experiment
    home = Path(invocation["database_path"]).absolute().parent.resolve()
    logs, target = invocation["scratch_folders"]
    scalars = {name: value for name, value in settings if isinstance(value, int | float | str)}
    row = scalars | {
        "as_of": settings.as_of,
        "budget": pa.scalar(settings.budget, pa.float64()),
        "eligibility": json.dumps(settings.eligibility, sort_keys=True),
        "probability_models": pa.scalar(",".join(sorted(set(settings.probability_models))) or None, pa.string()),
        "state_schema": invocation["state_schema"],
        "output_path": _from_home(settings.output_dir, home),
        "log_path": _from_home(Path(logs), home),
        "target_path": _from_home(folder / (target or target_path(folder)), home),
        "opt_out_pattern": unused.OPT_OUT,
        "is_demo": settings.is_demo,
        "is_experiment": experiment is not None,
        "experiment_channel": experiment.channel.lower() if experiment else "",
        "experiment_margin": experiment.margin if experiment else 0.0,
        "experiment_contact_cost": experiment.contact_cost if experiment else 0.0,
        "experiment_randomised": bool(experiment and experiment.randomised),
        "waives_consent": "consent" in settings.waive,
        "waives_suppressions": "suppressions" in settings.waive,
        "as_json": settings.model_dump_json(),
        "message": pa.scalar(None, pa.string()),
    }
    return pa.table({name: pa.array([value]) for name, value in row.items()})


def _from_home(path: Path, home: Path) -> str:
    """For `nextbest erase`. It is relative where it can be, so that a copied folder never points at the original."""
    path = path.resolve()
    return str(path.relative_to(home) if path.is_relative_to(home) else path)


def settings_of(run_settings: Relation) -> Settings:
    return Settings.model_validate_json(engine.rows(run_settings)[0]["as_json"])


def resolve_inputs(
    session: Any,
    given_vars: Relation,
    checked_settings: Relation,
    output_claim: Relation,
    protected_attributes: Relation,
    sent_messages: Relation,
    erasure_log: Relation,
) -> pa.Table:
    if message := engine.rows(checked_settings)[0]["message"] or engine.rows(output_claim)[0]["message"]:
        return _fault(message)
    invocation, settings = invocation_of(given_vars), settings_of(checked_settings)
    spellings = {column_name(row["spelling"]) for row in engine.rows(protected_attributes)}
    protected = spellings | {spelling.replace("_", "") for spelling in spellings}
    scratch = Path(f"{invocation['database_path']}.inputs").resolve()
    try:
        if settings.is_demo:
            write_demo(scratch / "demo", settings, sent_messages)
            settings = settings.model_copy(update={"input_dir": scratch / "demo"})
        reader = engine.input_reader(session, f"{invocation['state_schema']}_inputs", scratch / "typed")
        landing = scratch / "landed"
        erasures = engine.rows(erasure_log)
        as_written = tuple(row["customer_digest"] for row in erasures if not row["loose_digest"])
        relations = invocation["relations"]
        resolved = resolve(settings, relations, protected, reader.connection, landing, reader.scan, as_written)
        blank_erased(reader.connection, landing, [row["customer_digest"] for row in erasures])
        manifest = list(map(reader.hand_over, resolved.to_pylist()))
        _refuse_two_histories(settings, manifest)
    except UserError as error:
        return _fault(error)
    for table in manifest:
        table.update(_split_extras(table["table_name"], json.loads(table.pop("extras")), settings, protected))
    return pa.Table.from_pylist(manifest).append_column("message", pa.nulls(len(manifest), pa.string()))


def _split_extras(table: str, extras: dict[str, str], settings: Settings, protected: set[str]) -> dict[str, str]:
    """Sort a table's extra columns into features and protected ones, which only the fairness audit reads.

    A protected column that was asked for by name stays a feature here, so that the feature catalog fails the run.
    """
    named = settings.experiment.features if settings.experiment else settings.static_features
    held_back = [name for name in extras if name in protected]
    wanted = set(extras) - protected if named is None else set(map(column_name, named))
    if named is None and held_back and table == "experiment":
        engine.say(f"Protected attributes are never features, so these are left out: {', '.join(held_back)}.")
    features = {name: kind for name, kind in extras.items() if name in wanted}
    return {"features": json.dumps(features), "protected": json.dumps(held_back)}


def _refuse_two_histories(settings: Settings, manifest: list[dict[str, Any]]) -> None:
    clashing = [table["origin"] for table in manifest if table["provided"] and table["table_name"] in EXPERIMENT_TABLES]
    if settings.experiment and clashing:
        raise UserError(f"The experiment setting takes the place of {', '.join(clashing)}. Give one or the other.")


def invocation_of(given_vars: Relation) -> Any:
    return json.loads(engine.rows(given_vars)[0]["invocation"])


def _fault(error: UserError | str) -> pa.Table:
    return pa.table({"message": [str(error)]})
