import pytest
from small_shop import FIRST_DAY, SETTINGS, clean_export, write


@pytest.fixture(scope="session")
def first_day(shared_build):
    """The small shop after one list, from a clean export."""

    def build(workspace):
        write(workspace, clean_export())
        return workspace.build()

    return shared_build("small_shop", build, as_of=FIRST_DAY, **SETTINGS)
