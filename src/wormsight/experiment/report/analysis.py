"""The report of `analyze`. It leads with the chosen measures, and folds the others away."""

from collections.abc import Iterator, Mapping, Sequence

from wormsight.errors import WormsightError
from wormsight.experiment.checks.imaging import taken_alike
from wormsight.experiment.choices import Scale
from wormsight.experiment.figures.dots import dot_plot
from wormsight.experiment.figures.montage import montage
from wormsight.experiment.figures.pictures import field_pictures, straightened
from wormsight.experiment.figures.plates import screen_plot
from wormsight.experiment.figures.profiles import MOST_LINES, profile_plot
from wormsight.experiment.figures.samples import MOST_GROUPS, sample_worms, typical_worms
from wormsight.experiment.findings import Findings, rows_on
from wormsight.experiment.measures import calibrated, channels_of, fluorescent_channels, shown_measures
from wormsight.experiment.profiles import MeanProfiles
from wormsight.experiment.report import methods, sections, tables
from wormsight.experiment.report.page import Page, Section, Subsection
from wormsight.experiment.screens import HIT, Screen
from wormsight.experiment.study import Study
from wormsight.progress import Progress
from wormsight.wording import number
from wormsight.worm import SURE_HEAD

_MOST_OVERVIEW_GROUPS = 9
_PICTURED_HITS, _LISTED_HITS = 10, 25
_UNLIKE = "the groups were recorded with other settings in {}, so one contrast would mislead."
_STRAIGHTENED = (
    "They are straightened, with the head to the left (? where it is unsure). "
    "A channel has one linear display range for all groups."
)


def sections_of(page: Page, found: Findings, profiles: MeanProfiles, progress: Progress) -> Iterator[Section]:
    study = found.study
    measures = list(dict.fromkeys([*found.leading, *shown_measures(study, found.measures)]))
    if found.screen:
        yield _screen_section(page, found, found.screen)
    elif len(study.groups) > 1:
        text = (
            "Each effect is a percentage of the control, or else a difference. Bold: adjusted p below 0.05."
        )
        text = text.replace("the control", "the second group") if found.pairs else text
        others = tables.overview_measures(found)[len(found.leading) :]
        yield Section("Overview", text, [
            Subsection(
                title, table=tables.overview_table(found, names, _MOST_OVERVIEW_GROUPS), folded=bool(title)
            )
            for title, names in (("", found.leading), ("The other measures", others)) if names
        ])  # fmt: skip
    blocks = []
    for done, measure in enumerate(measures):
        progress(done, len(measures) + 3)
        blocks.append(_measure_block(page, found, measure))
    yield Section("Measures", sections.dots_legend(study), blocks)
    progress(len(measures), len(measures) + 3)
    if study.included["head_confidence"].notna().any():
        yield _profiles_section(page, study, profiles)
        titles = {group: study.groups[group].shown for group in study.shown_order[:MOST_GROUPS]}
        text = f"The worms nearest to their group's median. {_STRAIGHTENED}{sections.shown_groups(study)}"
        yield Section(
            "Gallery", text, _montages(page, "montage", study, titles, found.leading, study.tables.channels)
        )
    if len(study.tables.channels) > 1 and len(study.groups) <= _MOST_OVERVIEW_GROUPS:
        yield _fields_section(page, study)
    progress(len(measures) + 1, len(measures) + 3)
    yield from sections.plate_sections(page, study, found.leading)
    yield sections.exclusions_section(study)
    yield sections.overlays_section(page, study)
    bins = sorted({folder.manifest.profile_bins for folder in study.tables.folders.values()})
    paragraph = [
        methods.segmenting(study),
        methods.measuring(study, measures),
        f"Profiles have {' or '.join(map(str, bins))} bins of equal length.",
        methods.testing(study, found.comparisons, found.method),
        methods.effect_sizes(study),
        methods.further(found),
        methods.software(),
    ]
    yield Section("Methods", " ".join(filter(None, paragraph)))
    progress(len(measures) + 3, len(measures) + 3)


def _measure_block(page: Page, found: Findings, measure: str) -> Subsection:
    study, results, by_group = (
        found.study,
        rows_on(found.comparisons, measure),
        rows_on(found.by_group, measure),
    )
    fits, interactions = rows_on(found.dose_responses, measure), rows_on(found.interactions, measure)
    cards = [page.plot(measure, dot_plot(study, measure, by_group, found.brackets(measure)))]
    spread = "SD" if study.scale_of(measure) == Scale.SHARE else "95 % CI"
    if measure in found.leading or fits["ec50"].notna().any():
        cards += sections.dose_cards(page, study, measure, by_group, spread, fits)
    further = [tables.curves_table(study, fits), tables.interactions_table(study, interactions)]
    table, notes = tables.results_table(study, results), tables.result_notes(study, results)
    title, is_folded = study.measures[measure].title, measure not in found.leading
    return Subsection(title, cards, table, notes, is_folded, [table for table in further if table.rows])


def _screen_section(page: Page, found: Findings, screen: Screen) -> Section:
    study, blocks = found.study, []
    for measure in found.leading:
        hits, title = rows_on(screen.hits, measure), study.measures[measure].title
        card = page.plot(f"{measure}-screen", screen_plot(study, screen, measure))
        ranked = [tables.hits_table(study, screen, measure, _LISTED_HITS)] if len(hits) else []
        blocks.append(
            Subsection(
                title,
                [card],
                tables.plates_table(study, screen, measure),
                [f"Hits: {len(hits):,}. All are in screen-hits.csv." if ranked else "No hits."],
                further=ranked,
            )
        )
        if ranked:
            titles = {group: study.groups[group].shown for group in (0, screen.positive)}
            titles |= {
                hit.group: f"{hit.rank}. {study.groups[hit.group].shown}"
                for hit in hits[:_PICTURED_HITS].itertuples()
            }
            channels = channels_of(study, [measure]) or study.tables.channels[:1]
            blocks += _montages(page, f"{measure}-hits", study, titles, [measure], channels)
    text = (
        "Z\u2032 above 0.5 means that a plate parts its controls well. A hit lies at least "
        f"{HIT} robust SDs from the controls of its own plate. "
        f"The first hits' typical worms are shown. {_STRAIGHTENED}"
    )
    return Section("Screen", text, blocks)


def _montages(
    page: Page,
    name: str,
    study: Study,
    titles: Mapping[int, str],
    measures: Sequence[str],
    channels: Sequence[str],
) -> list[Subsection]:
    count = 6 if len(titles) <= _MOST_OVERVIEW_GROUPS else 3
    study, unlike = taken_alike(study, list(titles))
    samples, problems = sample_worms(study, titles, typical_worms(study, measures, count))
    cards, stained = [], "oro_mean" in study.measures and study.tables.channels[0]
    for channel in channels:
        if channel in unlike:
            problems = [_UNLIKE.format(channel), *problems]
        elif strips := straightened(samples, channel, calibrated(study), channel == stained):
            caption = f"{channel}: black is {number(strips.limits[0])} and white {number(strips.limits[1])}."
            figure = montage(strips, titles, "µm" if calibrated(study) else "px")
            cards.append(page.plot(f"{name}-{channel}", figure, caption, png=True))
    return [Subsection(cards=cards, notes=[f"Not shown: {problem}" for problem in problems[:3]])]


def _profiles_section(page: Page, study: Study, profiles: MeanProfiles) -> Section:
    heads = study.included["head_confidence"][study.included["distinct"]]
    unsure = (heads < SURE_HEAD).sum()
    left_out = f"{unsure:,} of {len(heads):,} included worms have an unsure head and are left out."
    if profiles.table.empty:
        advice = "Set heads in the app, or segment with --head-marker."
        return Section("Profiles", f"There is no profile to show: {left_out} {advice}")
    blocks: list[Subsection] = []
    for title, labels in profiles.labels(fluorescent_channels(study) or list(study.tables.channels)).items():
        cards = [
            page.plot(f"{measure}-profile", profile_plot(study, profiles.of(measure), label, profiles.unit))
            for measure, label in labels.items()
        ]
        blocks += [Subsection(title, cards, folded=bool(blocks))] if cards else []
    shown = "Mean ± standard error" if len(study.groups) <= MOST_LINES else "Mean"
    return Section("Profiles", f"{shown} over {profiles.unit}s. {left_out}", blocks)


def _fields_section(page: Page, study: Study) -> Section:
    study, unlike = taken_alike(study, study.shown_order)
    names = {n: sections.usual_image(study.images[study.images["group"] == n]) for n in study.shown_order}
    try:
        pictures = field_pictures([study.tables.record(name) for name in names.values()])
    except WormsightError as error:
        return Section("Fields", f"Not shown: {error}")
    blocks = []
    for channel in study.tables.channels:
        if channel in unlike:
            blocks.append(Subsection(channel, notes=[f"Not shown: {_UNLIKE.format(channel)}"]))
            continue
        cards = [
            page.picture(
                f"field-{channel}-{n}-{study.groups[n].label}",
                own[channel],
                f"{study.groups[n].shown}: {name}",
                390,
            )
            for (n, name), own in zip(names.items(), pictures, strict=True)
            if channel in own
        ]
        blocks += [Subsection(channel, cards)] if cards else []
    text = (
        "Each group's image with the median count of worms, and its included worms. "
        "A channel has one linear display range for all groups."
    )
    return Section("Fields", text, blocks)
