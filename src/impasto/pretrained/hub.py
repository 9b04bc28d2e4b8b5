"""Find a published file: on disk, or on the Hugging Face hub by name."""

import os
import re
from pathlib import Path

from impasto.errors import ModelError

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # Read when the hub's client is imported.

REPOSITORY = re.compile(r"[\w-]+/[\w.-]+")
FILE_SUFFIXES = (".safetensors", ".npz", ".mat", ".pth", ".pt")


def locate(name: str, filename: str) -> Path:
    """`name` is the file, a folder that holds `filename`, or a repository on the hub that does."""
    path = Path(name, filename) if Path(name).is_dir() else Path(name)
    if path.is_file():
        return path
    # A mistyped path must not go out as a request.
    if not REPOSITORY.fullmatch(name) or name.endswith(FILE_SUFFIXES) or path.parent.is_dir():
        raise ModelError(f"{path}: no such file; give a path, or a name on the hub such as owner/model")

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, filename)
    try:
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, filename))
    except Exception as error:  # The client passes on its HTTP library's errors too.
        raise ModelError(
            f"{name}: cannot fetch {filename} from the hub; download it and give its path"
        ) from error
