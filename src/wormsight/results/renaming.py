"""Images that were renamed are recognised by their pixels, so that edits follow and no worm counts twice."""

from collections.abc import Sequence
from dataclasses import replace

from wormsight.results.folder import ResultsFolder
from wormsight.results.manifest import Notice


def follow_renames(folder: ResultsFolder, lost: Sequence[str]) -> dict[str, Notice]:
    """Hand each lost image's record to the image with its pixels. Returns new notices, by revision."""
    index, gone, notices = folder.index(), set(lost), {}
    found: dict[str, list[str]] = {}
    for name in sorted(index.keys() - gone, key=lambda name: (index[name].protected, name)):
        found.setdefault(index[name].checksum, []).append(name)
    for name in sorted(lost, key=lambda name: not index[name].protected):
        if not index[name].checksum or not found.get(index[name].checksum):
            continue
        twin = folder.read(found[index[name].checksum].pop(0))
        if index[name].protected and twin.protected:
            notices[index[name].revision] = Notice(f"renamed to {twin.source.name}")
            continue
        if index[name].protected:
            folder.save(replace(folder.read(name), source=twin.source, checksums=twin.checksums))
        folder.remove(name)
    return notices
