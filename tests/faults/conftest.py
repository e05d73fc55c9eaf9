import collections
import shutil

import pytest
from support import run

pytest.register_assert_rewrite("faults.sweep")

from faults import jobs  # noqa: E402


@pytest.fixture
def counts(record_property):
    """What was tried, for the summary."""
    counter = collections.Counter()
    yield counter
    record_property("counts", dict(counter))


@pytest.fixture(scope="session")
def master_copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        jobs.write_inputs()
        run("compile", "corpus", *jobs.LABELLED.split(), "--shard-size", 1, "-o", "compiled")
        run("compile", "corpus", *jobs.WORDS.split(), "-o", "text")
    return folder


@pytest.fixture
def inputs(master_copy, empty_working_folder):
    """Puts the jobs' files in the working folder, and gives the folder of their originals."""
    shutil.copytree(master_copy, ".", dirs_exist_ok=True)
    return master_copy


def pytest_terminal_summary(terminalreporter):
    totals = collections.Counter()
    for report in terminalreporter.getreports(""):  # of fixtures
        totals.update(dict(report.user_properties).get("counts"))
    for name, count in totals.items():
        terminalreporter.write_line(f"{count:8,}  {name}")
