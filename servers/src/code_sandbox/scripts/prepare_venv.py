"""Creates a venv or mends it, and prints what the model must know of that.

Arguments: the stamp's file name and its JSON. Standard input: the plotting back end.
"""

import json
import os
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

stamp_name, stamp = sys.argv[1:]
root = Path(json.loads(stamp)["location"])
programs = root / ("Scripts" if os.name == "nt" else "bin")
library = f"python{sysconfig.get_python_version()}{'t' if sysconfig.get_config_var('Py_GIL_DISABLED') else ''}"
site_packages = root / ("Lib" if os.name == "nt" else f"lib/{library}") / "site-packages"


def earlier_stamp() -> "dict[str, str]":
    try:
        return {key: str(value) for key, value in json.loads((root / stamp_name).read_bytes()).items()}
    except (OSError, ValueError, AttributeError):
        return {}


def start_afresh() -> None:
    """Packages built for another Python do not load, and fetching them again needs approval."""
    asked_for = sorted({marker.parent.name.split("-")[0] for marker in root.glob("**/*.dist-info/REQUESTED")})
    shutil.rmtree(root)
    if asked_for:
        print(f"Python has changed, so packages were removed. Use install_library again for: {', '.join(asked_for)}")


def relocate(old: str) -> None:
    """Installed commands name their interpreter by its full path."""
    for script in programs.iterdir():
        if script.is_file() and not script.is_symlink():
            content = script.read_bytes()
            if content.startswith(b"#!"):
                script.write_bytes(content.replace(os.fsencode(old), os.fsencode(root)))


earlier = earlier_stamp()
built_for = earlier.get("python_version", "").rpartition(".")[0]
if root.is_symlink() or root.is_file():
    root.unlink()
elif root.exists() and (not site_packages.is_dir() or built_for not in ("", sysconfig.get_python_version())):
    start_afresh()

for interpreter in programs.glob("python*"):
    if interpreter.is_symlink():
        interpreter.unlink()
venv.create(root, symlinks=os.name != "nt")
if earlier.get("location", str(root)) != str(root):
    relocate(earlier["location"])
(site_packages / "levpro_plots.py").write_bytes(sys.stdin.buffer.read())
# Last, so that an interrupted run is repeated.
(root / stamp_name).write_text(stamp, encoding="utf-8")
