import gc
import resource
from contextlib import contextmanager

import pytest
from django.core.management import call_command

from analysis.exports import files
from analysis.exports.replacement import replacing
from surveys.refusal import Refusal
from tests.factories import add_responses


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


# xlsxwriter leaves its scratch files open when a write fails.
@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", ["data.sav", "data.xlsx", "data.csv"])
def test_an_export_that_runs_out_of_room_says_so_and_keeps_the_previous_file(study, tmp_path, monkeypatch, name):
    def write_with_little_room(*arguments, write=files.write):
        with files_limited_to(room):
            write(*arguments)

    add_responses(study, 20)
    call_command("export_study", study.slug, out=tmp_path / name)
    previous = (tmp_path / name).read_bytes()
    monkeypatch.setattr(files, "write", write_with_little_room)
    for room in (0, 100, len(previous) // 2, len(previous) - 200, len(previous) - 20):  # noqa: B007
        with pytest.raises(Refusal, match="cannot be written"):
            call_command("export_study", study.slug, out=tmp_path / name)
        assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: previous}
    gc.collect()


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    (path := tmp_path / "data.csv").touch(0o600)
    with replacing(path) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
