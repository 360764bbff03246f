import os
from contextlib import closing
from pathlib import Path

import preloaded
import pytest
from filelock import FileLock
from model_sql import ModelSql
from workspace import Workspace

AS_OF = "2026-06-15"
Workspace.run = staticmethod(preloaded.run)


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("NEXTBEST_PUBLIC_DATA")
    if not folder:
        pytest.skip("set NEXTBEST_PUBLIC_DATA to the folder of public data sets (see docs/development.md)")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def shared_build(tmp_path_factory):
    """Build a workspace once for all test processes, and give each its own copy. The build's log is in build.log."""
    own = tmp_path_factory.getbasetemp()
    common = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own

    def shared(name, build, **settings):
        workspace = Workspace(common / f"shared-{name}", **settings)
        with FileLock(common / f"{name}.lock"):
            if not (log := workspace.folder / "build.log").exists():
                log.write_text(build(workspace).log)
            return workspace.copy(tmp_path_factory.mktemp(name))

    return shared


@pytest.fixture(scope="session")
def demo(shared_build):
    """The default build: the simulated retailer, with every dbt test."""
    return shared_build("demo", lambda workspace: workspace.dbt("build"), as_of=AS_OF)


@pytest.fixture(scope="session")
def hillstrom(shared_build, public_data):
    """Hillstrom's e-mail experiment, as published."""
    experiment = {
        "path": public_data / "hillstrom.csv",
        "treatment": "segment",
        "control": "No E-Mail",
        "outcome": "visit",
        "exclude": ["conversion", "spend"],
    }
    return shared_build("hillstrom", Workspace.build, as_of=AS_OF, experiment=experiment)


@pytest.fixture
def model_sql(demo):
    with closing(ModelSql(demo)) as models:
        yield models
