"""Switching the `semantic` extra on and off, for one user and one memory. Only `switch_on` uses the network."""

import os
from typing import TYPE_CHECKING

from zeref.model.errors import InputError, ZerefError
from zeref.project.locate import Place
from zeref.project.paths import as_path
from zeref.project.trust import load_settings, save_settings

if TYPE_CHECKING:
    from pathlib import Path

    from zeref.recall.semantic.vectors import Embedder

__all__ = ["Embedder", "load", "switch_off", "switch_on"]

MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # The one on which the weights and thresholds were chosen.
_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_WANTED = f"A model is a {_TOKENIZER} and an ONNX file: {', '.join(_NETWORKS)}."


def load(place: Place) -> "Embedder | None":
    """The user's model, or None when the extra is off."""
    folder = load_settings(place).get("semantic")
    if not isinstance(folder, str):
        return None
    try:
        return _open(place, as_path(folder))
    except (ImportError, InputError) as error:
        raise ZerefError(
            f"The semantic extra is on, but cannot be loaded: {getattr(error, 'message', f'{error}.')}",
            "Run `zeref semantic on` to repair it, or `zeref semantic off`.",
        ) from None


def switch_on(place: Place, model: str | None = None) -> str:
    """Install the extra, fetch a model by its name on the hub unless it is a folder, try it, and return its name."""
    from zeref.project.extras import require

    require("semantic")
    name = model or MODEL
    given = as_path(name).expanduser()
    folder = given.resolve() if model and given.is_dir() else _fetch(name)
    _open(place, folder)
    save_settings(place, semantic=str(folder))
    return name


def switch_off(place: Place) -> None:
    """The model stays in the user's cache, and the vectors in `state/`, so that switching on again is quick."""
    save_settings(place, semantic=None)


def _open(place: Place, folder: "Path") -> "Embedder":
    network = next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)
    if not network or not (folder / _TOKENIZER).is_file():
        raise InputError(f"There is no model in {folder}.", _WANTED)
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from zeref.recall.semantic.encoder import open_encoder
    from zeref.recall.semantic.vectors import Embedder

    return Embedder(open_encoder(network, folder / _TOKENIZER), place.state / "vectors.db")


def _fetch(name: str) -> "Path":
    """The model's folder in the hub client's own cache. The hub is asked only when the model is not there."""
    if name.count("/") != 1 or name.startswith((".", "/", "~")):
        raise InputError(f"{name} is neither a folder nor a name on the model hub.", f"A name looks like {MODEL}.")
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    revision = _REVISION if name == MODEL else None
    failures = []
    for cached in (True, False):
        for network in _NETWORKS:
            try:
                tokenizer = hf_hub_download(name, _TOKENIZER, revision=revision, local_files_only=cached)
                hf_hub_download(name, network, revision=revision, local_files_only=cached)
            except Exception as error:  # The client raises its own errors, the HTTP library's and the system's.
                failures.append(type(error).__name__)
            else:
                return as_path(tokenizer).parent
    raise ZerefError(
        f"Cannot fetch {name} from the model hub ({failures[len(_NETWORKS)]}).",
        f"Check the name and the network, or pass --model FOLDER. {_WANTED}",
    )
