"""Which endpoint and which model the settings choose."""

import re
from typing import NamedTuple

from lsp_server.model.modes import Mode
from lsp_server.model.settings import Settings

_LOOPBACK = r"(?i)https?://(localhost|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]+)?(/.*)?"
_PLANNERS = ("plan", "spec")


class Route(NamedTuple):
    url: str | None
    region: str | None
    is_private: bool


class Model(NamedTuple):
    name: str
    can_plan: bool
    has_max: bool


def route(settings: Settings) -> Route:
    """Each kind of work keeps to its own table. Only an endpoint on this machine may serve the other kind."""
    is_private = settings.privacy_mode == "no_storage"
    tables = ("privacy", "non_privacy") if is_private else ("non_privacy", "privacy")
    for name in tables:
        table = settings.endpoints.get(name, {})
        region = settings.region if settings.region in table else "default"
        if (url := table.get(region)) and (name == tables[0] or re.fullmatch(_LOOPBACK, url)):
            return Route(url, region, is_private)
    return Route(None, None, False)


def usable_models(settings: Settings, slug: str) -> list[Model]:
    models = (
        Model(name, about.get("plan", False), about.get("max", False))
        for name, about in settings.models.items()
    )
    return [model for model in models if model.can_plan or slug not in _PLANNERS]


def is_usable(settings: Settings, slug: str, name: str) -> bool:
    """If the settings list no model, nothing is known against any."""
    return not settings.models or any(model.name == name for model in usable_models(settings, slug))


def chosen_model(settings: Settings, mode: Mode, *, in_background: bool = False) -> str | None:
    is_background = in_background or mode.slug == "background"
    defaults = settings.default_models.get(
        "planning" if mode.slug in _PLANNERS else "background" if is_background else "chat", {}
    )
    wishes = (mode.model, defaults.get("default"), *defaults.get("fallbacks", ()))
    return next((name for name in wishes if name and is_usable(settings, mode.slug, name)), None)
