"""Which endpoint and which model the settings choose."""

import re
from typing import NamedTuple

from lsp_server.model.modes import Mode
from lsp_server.model.settings import ModelSettings, Settings

_LOOPBACK = r"(?i)https?://(localhost|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]+)?(/.*)?"
_PLANNERS = ("plan", "spec")


class Route(NamedTuple):
    url: str | None
    region: str | None
    is_private: bool


def route(settings: Settings) -> Route:
    """Choose the endpoint for the privacy mode. Only one on this machine may stand in for the other mode's."""
    is_private = not settings.stores_text
    tables = ("privacy", "non_privacy") if is_private else ("non_privacy", "privacy")
    for name in tables:
        table = settings.endpoints.get(name, {})
        region = settings.region if settings.region in table else "default"
        if (url := table.get(region)) and (name == tables[0] or re.fullmatch(_LOOPBACK, url)):
            return Route(url, region, is_private)
    return Route(None, None, False)


def usable_models(settings: Settings, slug: str) -> list[ModelSettings]:
    return [model for model in settings.models if model.can_plan or slug not in _PLANNERS]


def is_usable(settings: Settings, slug: str, name: str) -> bool:
    """Whether a mode may use a model. If the settings list none, it may use any."""
    return not settings.models or any(model.name == name for model in usable_models(settings, slug))


def chosen_model(settings: Settings, mode: Mode, *, in_background: bool = False) -> str | None:
    if mode.slug in _PLANNERS:
        work = "planning"
    elif in_background or mode.slug == "background":
        work = "background"
    else:
        work = "chat"
    wishes = (mode.model, *settings.default_models.get(work, ()))
    return next((name for name in wishes if name and is_usable(settings, mode.slug, name)), None)
