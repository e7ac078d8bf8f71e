"""The JSON Schemas that ship with the package."""

import json
from functools import cache
from pathlib import Path
from typing import Any


@cache
def schema(name: str) -> dict[str, Any]:
    """Load `<name>.schema.json`, which a checkout keeps beside the package and a wheel inside it."""
    package, file = Path(__file__).parent, f"schemas/{name}.schema.json"
    folder = package if (package / file).exists() else package.parent
    loaded: dict[str, Any] = json.loads((folder / file).read_bytes())
    return loaded
