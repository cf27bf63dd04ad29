"""The modules that the catalog's `ROUTES` name."""

from importlib import import_module

from oplink.catalog import targets
from oplink.catalog.hosts import WINDOWS
from oplink.routes.job import RouteModule


def _modules(column: str) -> dict[targets.Route, RouteModule]:
    names = {route: getattr(rule, column) for route, rule in targets.ROUTES.items()}
    return {route: import_module(f"oplink.routes.{name}") for route, name in names.items() if name}


ON_WINDOWS, ON_UNIX = _modules("on_windows"), _modules("on_unix")


def route_of(target: targets.Target) -> RouteModule:
    return (ON_WINDOWS if target.platform == WINDOWS else ON_UNIX)[target.route]
