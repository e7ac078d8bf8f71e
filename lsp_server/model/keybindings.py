"""Key chords such as `mod+shift+p`, where `mod` is Command on macOS and Control elsewhere."""

import re

DEFAULTS = {"agent": "mod+i"}

_MODIFIERS = ("mod", "ctrl", "cmd", "alt", "shift")
_SYNONYMS = {"control": "ctrl", "command": "cmd", "meta": "cmd", "option": "alt"}
_KEY = r"[a-z0-9`\-=\[\];',./]|f[1-9]|f1[0-9]|space|tab|enter|up|down|left|right|home|end"


def normalise(chord: str) -> str:
    """Return one spelling for each chord. Raises ValueError for text that is not one."""
    *pressed, key = (part.strip() for part in chord.lower().split("+"))
    modifiers = {_SYNONYMS.get(name, name) for name in pressed}
    if not modifiers <= set(_MODIFIERS) or not re.fullmatch(_KEY, key):
        raise ValueError(f"expected a key after any of {', '.join(_MODIFIERS)}, as in mod+shift+p")
    return "+".join([*(name for name in _MODIFIERS if name in modifiers), key])


def clash(first: str, second: str) -> bool:
    """Whether two chords are the same keys on some system."""
    return any(
        normalise(first.replace("mod+", key)) == normalise(second.replace("mod+", key))
        for key in ("ctrl+", "cmd+")
    )
