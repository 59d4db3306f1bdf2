"""Whether a person has corrected so much that teaching the model would be quicker."""

from collections.abc import Mapping

from wormsight.app.control.project import Project
from wormsight.editing.verdicts import REASONS
from wormsight.results.skimming import skim
from wormsight.results.summary import Summary
from wormsight.worm import Worm

_MANY_WORMS, _SEVERAL_IMAGES = 10, 2


class Corrections:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._counts: dict[str, int] = {}  # by revision

    def pile_up(self, summaries: Mapping[str, Summary]) -> bool:
        """Only corrections of the model in use count, so that keeping a taught one ends it."""
        digests = {self._project.model.file.digest, self._project.folder.manifest.model} - {None}
        worms = images = 0
        for summary in summaries.values():
            if summary.edited and not summary.damaged and summary.model in digests:
                if summary.revision not in self._counts:
                    _, found = skim(self._project.folder, summary.name)
                    self._counts[summary.revision] = sum(map(_blames_the_model, found))
                count = self._counts[summary.revision]
                worms, images = worms + count, images + bool(count)
                if worms >= _MANY_WORMS and images >= _SEVERAL_IMAGES:
                    return True
        return False


def _blames_the_model(worm: Worm) -> bool:
    """A worm that is dead or out of focus does not."""
    return worm.origin != "model" or worm.restored or worm.excluded in (REASONS[0], REASONS[-1])
