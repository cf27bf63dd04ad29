"""The op libraries of the Windows side: those that the user ships, or else what the model needs."""

from dataclasses import dataclass
from pathlib import Path

from oplink.bundles import for_model
from oplink.cache.store import Cache
from oplink.catalog.hosts import WINDOWS
from oplink.compare.report import LinesToAdd
from oplink.errors import InputError, LinkError
from oplink.models.read import Model
from oplink.models.supply import Supply
from oplink.packages.produce import Delivery, Wanted, produce
from oplink.packages.shipped import BUILD_AGAIN, FETCH, Shipped, shipped_by
from oplink.projects.choice import Choice
from oplink.routes.job import Options


@dataclass(frozen=True)
class Libraries:
    paths: list[Path]
    packages: tuple[str, ...] | None = None
    """The project's packages that they came from. None if there is no project, or no need."""
    lines_to_add: tuple[LinesToAdd, ...] = ()


def libraries_for(
    model: Model, found: Supply, choice: Choice, work: Path, cache: Cache
) -> Libraries:
    project = choice.project
    shipped = shipped_by(project, found.host, work) if project else Shipped()
    if shipped.absent:
        raise InputError(shipped.absent[0], FETCH)
    if packages := tuple(dict.fromkeys(one.package for one in shipped.libraries)):
        if lacking := [one.op for one in found.supplied if not shipped.holder(one.op, one.library)]:
            raise LinkError(
                f'The application would fail with "Op type not registered": the model needs '
                f"{', '.join(lacking)}, and the project ships only {', '.join(packages)}.",
                BUILD_AGAIN,
            )
        return Libraries([one.path for one in shipped.libraries], packages)
    lines: tuple[LinesToAdd, ...] = ()
    on_windows = WINDOWS in (choice.platforms or [WINDOWS])
    if project and project.builds and on_windows and found.supplied and not found.ignored:
        wanted = Wanted(project=project.path, model=[model.path])
        outcome = produce(wanted, Delivery(out=project.folder / "dist"), cache)
        bundles = [one for one in outcome.bundles if one.manifest.platform == WINDOWS]
        lines = tuple(LinesToAdd(one.where, one.text) for one in outcome.lines_to_paste)
    else:  # the comparison is the run check here
        options = Options(cache.root / "bundles" / "compare", verify=False, core=choice.core)
        bundles = for_model.build_for([model], found, options, cache)
    paths = [*for_model.libraries_of(bundles, work / "built").values()]
    return Libraries(paths, () if project and paths else None, lines)
