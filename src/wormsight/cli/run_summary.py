"""What `segment` says when it is done."""

import csv
from collections import Counter, defaultdict
from pathlib import Path

from wormsight.results.batch import Run
from wormsight.results.summary import Summary
from wormsight.wording import counted, listed, number


def summary_of(run: Run, out: Path) -> str:
    left_out, notices = run.folder.left_out(), run.folder.manifest.notices
    index = run.folder.index().values()
    images = [summary for summary in index if summary.name not in left_out]
    worms, included = sum(image.worms for image in images), sum(image.included for image in images)
    excluded = (
        f"; {worms - included:,} not included (see `exclusion` in worms.csv)" if worms > included else ""
    )
    lines = [f"{counted(worms, 'worm')} in {counted(len(images), 'image')}{excluded}."]
    if unexplained := [image.name for image in images if image.unexplained]:
        lines.append(
            f"No count for {counted(len(unexplained), 'image')}, with worm-like matter that no outline"
            f" explains: {listed(unexplained, 3)}. Look at the overlays. If those are plain worms, correct a"
            " few images in `wormsight app`, and use Teach."
        )
    if empty := sum(not image.worms for image in images):
        lines.append(f"No worms in {counted(empty, 'image')}.")
    if doubtful := sum(bool(image.flagged) and not image.reviewed for image in images):
        lines.append(f"Doubtful outlines in {counted(doubtful, 'image')} (see `flags` in worms.csv).")
    lines.append(_repeated(run, [image for image in images if image.worms]))
    lines.append(_calibration(out / "images.csv"))
    if run.kept:
        lines.append(f"{counted(run.kept, 'image')} already done.")
    if run.redone:
        lines.append(
            f"{counted(run.redone, 'image')} done again: the image, the settings or the model changed."
        )
    if protected := sum(image.protected for image in images):
        lines.append(f"{counted(protected, 'image')} reviewed or edited by a person: those worms are kept.")
    amiss = Counter(notices[summary.revision] for summary in index if summary.revision in notices)
    for notice, count in amiss.items():
        fate = "still in" if notice.in_tables else "left out of"
        lines.append(f"{counted(count, 'image')} {fate} the tables: {notice.text} (see images.csv).")
    lines += [*run.notes, f"Table: {out / 'worms.csv'}", f"Overlays: {out / 'overlays'}"]
    return "\n".join(filter(None, lines))


def _repeated(run: Run, images: list[Summary]) -> str:
    """The survey trusts names that give two images different places, and sees only one run's inputs."""
    places, fields = run.folder.places(), defaultdict[str, dict[str, str]](dict)
    for image in images:
        fields[image.checksum][places[image.name].field] = image.name
    same = [names.values() for checksum, names in fields.items() if checksum and len(names) > 1]
    if not same:
        return ""
    return (
        f"Check {listed(same[0])}{f' and {len(same) - 1:,} more such sets' * (len(same) > 1)}:"
        " they are the very same picture, but count as different fields."
    )


def _calibration(table: Path) -> str:
    with table.open(encoding="utf-8-sig", newline="") as file:
        sizes = [row["pixel_size_um"] for row in csv.DictReader(file) if row["included"]]
    known = dict.fromkeys(f"{number(size, 4)} µm" for size in sorted(map(float, filter(None, sizes))))
    sentences = [f"Pixel size: {listed(known, quoted=False)}."] if known else []
    if lacking := sizes.count(""):
        sentences.append(f"No pixel size in {counted(lacking, 'image')}: for micrometres, give --pixel-size.")
    return " ".join(sentences)
