import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def empty_working_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
