import shutil
from types import SimpleNamespace

import pytest
from small_shop import FIRST_DAY, SECOND_DAY, SETTINGS, TO_THE_LIST, clean_export, write


@pytest.fixture(scope="session")
def first_day(shared_build):
    """The small shop after one list, from a clean export."""

    def build(workspace):
        write(workspace, clean_export())
        return workspace.build()

    return shared_build("small_shop", build, as_of=FIRST_DAY, **SETTINGS)


@pytest.fixture(scope="session")
def second_list(first_day, shared_build):
    """What the second day gives when nothing goes wrong, with the first day's database as `backup`."""

    def build(workspace):
        first_day.copy(workspace.folder)
        shutil.copy(workspace.database, workspace.folder / "backup")
        return workspace.dbt("run", *TO_THE_LIST, as_of=SECOND_DAY)

    shop = shared_build("second_day", build, as_of=FIRST_DAY, **SETTINGS)
    return SimpleNamespace(shop=shop, csv=(shop.output / "contact_list.csv").read_text())
