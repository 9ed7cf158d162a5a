import errno
import os
import stat

from nagori.store import files


def test_a_folder_with_read_only_files_is_deleted_on_windows(tmp_path, monkeypatch):
    unlink = os.unlink

    def as_windows_does(name, *, dir_fd=None):
        if not os.stat(name, dir_fd=dir_fd).st_mode & stat.S_IWUSR:
            raise PermissionError(errno.EACCES, "Access is denied")
        unlink(name, dir_fd=dir_fd)

    objects = tmp_path / "plugin" / ".git" / "objects"
    objects.mkdir(parents=True)
    (objects / "pack").touch(0o444)
    monkeypatch.setattr(files, "ON_WINDOWS", True)
    monkeypatch.setattr(os, "unlink", as_windows_does)
    files.remove_file(tmp_path / "plugin")
    assert list(tmp_path.iterdir()) == []
