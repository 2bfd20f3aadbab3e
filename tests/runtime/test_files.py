import errno
import os
import tempfile

import platformdirs
import pytest

from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.files import CACHE_VARIABLE, cache_folder, write_atomically


def test_a_full_disk_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_atomically(tmp_path / "a.md", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"a\.md: No space left"):
        write_atomically(tmp_path / "a.md", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_folder_is_not_overwritten(tmp_path):
    with pytest.raises(InputError, match="not a plain file"):
        write_atomically(tmp_path, "text")


def test_the_cache_follows_the_variable(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))
    assert cache_folder("routines") == tmp_path / "routines"
    assert (tmp_path / "routines").is_dir()


def test_an_unwritable_home_sends_the_cache_to_a_temporary_folder(tmp_path, monkeypatch):
    (tmp_path / "home").touch()
    monkeypatch.delenv(CACHE_VARIABLE, raising=False)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "home" / "c")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    folder = cache_folder("routines")
    assert folder.is_dir()
    assert folder.parent.parent == tmp_path


def test_a_file_that_windows_holds_for_a_reader_is_replaced_once_it_is_free(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(errno.EACCES, "in use")] * 2, os.replace

    def busy_at_first(draft, target):
        if refusals:
            raise refusals.pop()
        replace(draft, target)

    monkeypatch.setattr(os, "replace", busy_at_first)
    write_atomically(tmp_path / "a.md", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["new"]
