"""Optional libraries. Zeref installs them only into its own clone's environment, never into one of the user's."""

import importlib
import importlib.util
import sys

from zeref import bootstrap
from zeref.model.errors import ZerefError

MODULES = {"mcp": ("mcp",), "semantic": ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")}


def require(extra: str) -> None:
    """Make an extra importable, or say how."""
    if all(importlib.util.find_spec(module) for module in MODULES[extra]):
        return
    if not bootstrap.is_inside():
        raise ZerefError(f"The `{extra}` extra is not installed.", f"Run: {_command(extra)}")
    try:
        bootstrap.install(extra)
    except bootstrap.InstallError as error:
        raise ZerefError(f"Cannot install the `{extra}` extra.", str(error)) from None
    importlib.invalidate_caches()


def _command(extra: str) -> str:
    """It names the libraries, since `zeref[extra]` would send pip to an index that does not have Zeref."""
    from importlib import metadata

    try:
        declared = [line.partition(";") for line in metadata.requires("zeref") or ()]
        wanted = [name.strip() for name, _, marker in declared if extra in marker]
    except metadata.PackageNotFoundError:
        wanted = [f"{bootstrap.CLONE}[{extra}]"]
    installer = "pipx inject zeref" if "pipx" in sys.prefix else f'"{sys.executable}" -m pip install'
    return " ".join([installer, *(f'"{requirement}"' for requirement in wanted)])
