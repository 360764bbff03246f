"""A dbt-duckdb plugin, named in profiles.yml. dbt opens the database before any macro runs, so no hook can do this."""

from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError

from nextbest import UserError
from nextbest.damage import refuse_damaged


class Plugin(BasePlugin):  # type: ignore[misc]
    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        """dbt-duckdb calls this just before it connects."""
        try:
            refuse_damaged(Path(creds.path).absolute())
        except UserError as error:
            raise DbtRuntimeError(str(error)) from None  # dbt prints its own errors without a traceback
