"""The report: small tables in, one file out."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from nextbest import engine, report
from nextbest.engine import Relation
from nextbest.nodes.publishing import publish
from nextbest.output import replacing


def publish_report(session: Any, tables: dict[str, Relation]) -> pa.Table:
    def write(folder: Path) -> dict[str, Any]:
        rows = {name: engine.rows(relation, ", ".join(relation.columns)) for name, relation in tables.items()}
        with replacing(folder / "report.html") as draft:
            draft.write_text(report.render(rows), encoding="utf-8")
        return {"path": str(folder / "report.html")}

    return publish(session, tables["run_settings"], write)
