import sys

import pytest

pytest.register_assert_rewrite("support")

from support import PACKAGES  # noqa: E402

sys.path.insert(0, str(PACKAGES))


@pytest.fixture(autouse=True)
def empty_working_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
