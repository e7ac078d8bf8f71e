"""The modes file's JSON Schema: its validator, and what it says about each key."""

from collections.abc import Mapping
from typing import Any

import jsonschema_rs

Keys = Mapping[str, Mapping[str, Any]]


class Schema:
    def __init__(self, document: Mapping[str, Any]) -> None:
        definitions = document["definitions"]
        self.file_keys: Keys = document["properties"]
        self.mode_keys: Keys = definitions["mode"]["properties"]
        self.option_keys: Keys = definitions["groupOptions"]["properties"]
        self.deny_keys: Keys = definitions["mode"]["properties"]["deny"]["properties"]
        self.ask_keys: Keys = definitions["mode"]["properties"]["ask"]["properties"]
        self.examples_keys: Keys = definitions["mode"]["properties"]["examples"]["properties"]
        self.example_keys: Keys = definitions["example"]["properties"]
        self.required: list[str] = [
            *definitions["mode"]["required"],
            *definitions["mode"]["else"]["required"],
        ]
        names = definitions["groupName"]
        self.groups: dict[str, str] = dict(zip(names["enum"], names["enumDescriptions"], strict=True))
        # Modes are validated one by one, so that one's mistake leaves the others standing.
        self._mode = jsonschema_rs.Draft7Validator({**definitions["mode"], "definitions": definitions})

    def accepts(self, mode: object) -> bool:
        return self._mode.is_valid(mode)

    def violations(self, mode: object) -> list[jsonschema_rs.ValidationError]:
        return list(self._mode.iter_errors(mode))


def restricting(keys: Keys) -> list[str]:
    return [key for key, about in keys.items() if about.get("x-restricts")]
