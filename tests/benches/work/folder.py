"""Puts a task's files on disk, and reads them back."""

from pathlib import Path

from task import Files

IGNORED = {".sandbox", "__pycache__"}


def write(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def read(folder: Path, prefix: str = "") -> Files:
    files: Files = {}
    for path in sorted(folder.iterdir()):
        if path.name in IGNORED:
            continue
        if path.is_symlink():
            files[prefix + path.name] = bytes(path.readlink())
        elif path.is_dir():
            files |= read(path, f"{prefix}{path.name}/")
        elif path.is_file():
            files[prefix + path.name] = path.read_bytes()
    return files
