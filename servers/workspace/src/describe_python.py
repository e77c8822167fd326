"""Prints the facts of `python::Python` as JSON."""

import glob
import json
import os
import sys
import sysconfig


def find_pip() -> "str | None":
    """An installed pip if there is one, as it starts faster than the wheel that ensurepip keeps."""
    stdlib = sysconfig.get_path("stdlib")
    wheels = sysconfig.get_config_var("WHEEL_PKG_DIR") or os.path.join(stdlib, "ensurepip", "_bundled")
    for folder in (os.path.join(stdlib, "site-packages"), *sys.path):
        runner = os.path.join(folder, "pip", "__pip-runner__.py")
        if folder.startswith(sys.base_prefix) and os.path.isfile(runner):
            return os.path.realpath(runner)
    for wheel in glob.glob(os.path.join(glob.escape(wheels), "pip-*.whl")):
        return os.path.join(os.path.realpath(wheel), "pip")
    return None


executable = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
# Not the whole prefix, which can be a home folder.
prefixes = {sys.base_prefix, sys.base_exec_prefix, os.path.dirname(os.path.dirname(executable))}
folders = [os.path.join(prefix, name) for prefix in sorted(prefixes) for name in ("bin", "lib", "lib64", "ssl")]
# Debian keeps part of the standard library here.
folders.append("/etc/python" + sysconfig.get_python_version())
facts = {
    "executable": executable,
    "version": sys.version_info[:3],
    "pip": find_pip(),
    "folders": [executable, *filter(os.path.isdir, folders)],
    "built_in": sorted(getattr(sys, "stdlib_module_names", ())),
}
print(json.dumps(facts))
