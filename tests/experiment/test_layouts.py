import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wormsight.errors import Option, WormsightError
from wormsight.experiment.groups import control_of, groups_of
from wormsight.experiment.layout.dose import Dose
from wormsight.experiment.layout.guessing import layout_from_subfolders, template_for
from wormsight.experiment.layout.layout import Entry, Layout, tidy
from wormsight.experiment.layout.matching import match_images
from wormsight.experiment.layout.reading import read_layout
from wormsight.images.survey.places import places_of

CLEAN = (Entry("N2", well="A01", dose=Dose(0)), Entry("цинк 亜鉛", well="B12", dose=Dose(0.5)))


@pytest.fixture
def read(tmp_path):
    def read(content, prepare=lambda sheet: None, encoding="utf-8", **options):
        if isinstance(content, str):
            (tmp_path / "layout.csv").write_text(content, encoding=encoding, newline="")
            return read_layout(tmp_path / "layout.csv", **options)
        book = openpyxl.Workbook()
        for row in content:
            book.active.append(row)
        prepare(book.active)
        book.save(tmp_path / "layout.xlsx")
        return read_layout(tmp_path / "layout.xlsx")

    return read


def grid(corner, first, last):
    return f"{corner},{','.join(map(str, range(1, 13)))}\nA,{first}\nB{',' * 12}{last}\n"


def turned(corner, first, last):
    return "\n".join([f"{corner},A,B", f"1,{first}", *map(str, range(2, 12)), f"12,,{last}\n"])


@pytest.mark.parametrize(
    "content",
    [
        "well,condition,dose\nA01,N2,0\nB12,цинк 亜鉛,0.5\n",
        "\ufeffPlate of 3 May;;\r\n;;\r\n Well ; Condition;Dose\r\n"
        "a1; N2 ;0,0\r\n;;\r\nb 12;цинк\xa0 亜鉛;0,50\r\n",
        "Treatment\tnotes\tConcentration\tWell ID\nN2\t\t0\tA1\nцинк 亜鉛\tok\t.5\tB-12\n\t\t\tC01\n",
        'row,column,condition,dose\nA,1,N2,0\nB,12,"цинк 亜鉛","0,5"',
        "My plate\n" + grid("", "N2", "цинк 亜鉛") + "\n" + grid("dose", "0", "0.5"),
        "row,column,condition,dose\nA,1.0,N2,0\nB,12.0,цинк 亜鉛,0.5",
        grid("", "N2", "цинк 亜鉛").replace(",12\n", ",12.0\n").replace(",1,2,", ",1.0,2.0,")
        + grid("dose", "0", "0.5"),
        turned("", "N2", "цинк 亜鉛") + "\n" + turned("dose", "0", "0.5"),
        grid("", "N2", "цинк 亜鉛") + f"dose,0{',' * 11}0.5\n",
        f"conc,0{',' * 11}0.5\n" + grid("", "N2", "цинк 亜鉛"),
        [[], [None, "Well", "Condition", "Dose"], [None, "a1", "N2", 0], [], [None, "B12", "цинк 亜鉛", 0.5]],
    ],
)
def test_layouts_as_people_save_them(read, content):
    assert read(content).entries == CLEAN


@pytest.mark.parametrize(("rows", "columns", "last"), [(8, 12, "H12"), (16, 24, "P24")])
def test_a_grid_without_labels(read, rows, columns, last):
    entries = read([[f"{y}/{x}" for x in range(columns)] for y in range(rows)]).entries
    assert (len(entries), entries[-1]) == (rows * columns, Entry(f"{rows - 1}/{columns - 1}", well=last))


def test_a_condition_in_a_bare_grid_may_look_like_a_heading(read):
    assert read([["vehicle", "drug"] * 6] * 8).conditions == ["vehicle", "drug"]


@pytest.mark.parametrize(
    ("content", "groups"),
    [
        (
            "well,strain,treatment\nA1,N2,cold\nA2,N2,heat\nA3,daf-2,heat",
            ["N2 cold", "N2 heat", "daf-2 heat"],
        ),
        ("well,strain,treatment,date\nA1,N2,cold,3 May\nA2,N2,heat,3 May", ["cold", "heat"]),
        ("well,drug,dose,strain\nA1,a,1,N2\nA2,a,2,daf-2", ["a N2, 1", "a daf-2, 2"]),
        ("well,condition,Age (days)\nA1,N2,1\nA2,N2,5", ["N2 1", "N2 5"]),
        ("well,condition,day,rep\nA1,N2,mon,1\nA2,N2,tue,2", ["N2"]),
        ("well,condition,date,rep\nA1,N2,3 May,1\nA2,N2,4 May,1", ["N2"]),
        ("well,condition,time\nA1,N2,10:31\nA2,N2,10:34", ["N2"]),
        ("well,condition,time\nA1,N2,0:30\nA2,N2,0:30\nA3,N2,2:00\nA4,N2,2:00", ["N2 0:30", "N2 2:00"]),
        ("well,condition,strain\nA1,a,N2\nA2,a,daf-2\nA3,,N2", ["a N2", "a daf-2"]),
        ("well,drug,dose,Dose units\nA1,zinc,1,mM\nA2,zinc,1,uM", ["zinc, 1 µM", "zinc, 1 mM"]),
    ],
)
def test_no_column_that_tells_groups_apart_is_pooled_over(read, content, groups):
    assert [group.label for group in groups_of(read(content).entries, "")] == groups


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_text_as_excel_encodes_it(read, encoding):
    (entry,) = read("well;condition;dose\r\nA1;Müller;5 µM\r\n", encoding=encoding).entries
    assert entry == Entry("Müller", well="A01", dose=Dose(5, "µM"))


def screen(heading, values):
    """A vehicle and a drug in nine wells, of which each three have one of the values."""
    rows = [f"A{n + 1},{'drug' if n > 2 else 'vehicle'},{values[n // 3]}" for n in range(12)]
    return "\n".join([f"Well,Treatment,{heading}", *rows])


@pytest.mark.parametrize(
    ("heading", "unit"),
    [
        ("Paraquat (mM)", " mM"),
        ("uM", " µM"),
        ("final conc", ""),
        ("FUdR [ug/ml]", " µg/ml"),
        ("conc_nM", " nM"),
    ],
)
def test_a_column_of_concentrations_is_the_dose(read, heading, unit):
    layout = read(screen(heading, ["", 1, 10, 100]))
    labels = [group.label for group in groups_of(layout.entries, layout.dose_unit)]
    assert labels == ["vehicle", *(f"drug, {dose}{unit}" for dose in (1, 10, 100))]


@pytest.mark.parametrize(
    ("heading", "values"),
    [("Auxin", ["", "", "+", "++"]), ("Bacteria", ["OP50", "OP50", "HT115", "PA14"]), ("hours", [0, 1, 2, 4]),
     ("Exclude", [0, 1, 10, 100]), ("", [0, 1, 10, 100]), ("Diameter (mm)", [35, 35, 60, 90])],
)  # fmt: skip
def test_an_unknown_column_that_divides_a_group_is_a_question(read, heading, values):
    content, name = screen(heading, values), heading or "unnamed 3"
    with pytest.raises(WormsightError) as question:
        read(content)
    assert question.value.options == [Option("by", name), Option("ignore", name)]
    groups = groups_of(read(content, by=[name.upper()]).entries, "")
    assert (len(groups), control_of(groups, "vehicle", None)) == (4, groups[0])
    pooled = read(content, ignore=[name])
    assert (pooled.conditions, pooled.ignored) == (["vehicle", "drug"], (name,))


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (
            "well,treatment,Gene\nA1,none,\nA2,none,\n" + "".join(f"B{n},RNAi,g-{n}\n" for n in range(1, 13)),
            "Gene",
        ),
        ("well,drug,level\nA1,none,0\nB1,a,1\nB2,a,10\nC1,b,2\nC2,b,20", "level"),
        ("well,drug,dilution\nA1,none,\nB1,a,1:10\nB2,a,1:20\nB3,a,1:100", "dilution"),
        ("well,Gene\nA1,L4440\nA2,daf-2", "Gene"),
        (",1,2,3\nA,N2,drug,drug\nB,N2,drug,drug\n,0,5,50", "below the grid"),
        (",1,2\nA,N2,drug,,young\nB,N2,drug,,old", "right of the grid"),
    ],
)
def test_genes_and_values_beside_a_grid_are_questions_too(read, content, name):
    with pytest.raises(WormsightError, match="varies within a condition") as question:
        read(content)
    assert Option("by", name) in question.value.options
    assert len(read(content, by=[name]).conditions) > 1 + ("treatment" in content or "grid" in name)


def test_what_differs_in_nearly_every_row_is_ignored_and_listed(read):
    rows = [f"A{n},{'ab'[n % 2]},looked {n},{n}:15,{'bubble' * (n == 3)}" for n in range(1, 9)]
    layout = read("\n".join(["well,condition,Seen,Imaged at,Notes", *rows]))
    assert (layout.conditions, layout.ignored) == (["b", "a"], ("Seen", "Imaged at", "Notes"))


def test_rows_that_are_marked_to_be_excluded_are(read, tmp_path):
    layout = read("well,condition,Exclude\nA1,a,\nA2,a,x\nA3,a,no")
    layout.save(tmp_path / "saved.csv")
    assert [entry.excluded for entry in read_layout(tmp_path / "saved.csv").entries] == [False, True, False]


def test_a_column_divides_across_sheets_too(read):
    def second(sheet):
        other = sheet.parent.create_sheet("second")
        for row in (["Strain", "Well", "Treatment"], ["daf-2", "A1", "heat"]):
            other.append(row)

    layout = read([["well", "treatment", "strain"], ["A1", "heat", "N2"]], second)
    assert [(e.condition, e.plate) for e in layout.entries] == [
        ("heat N2", "Sheet"),
        ("heat daf-2", "second"),
    ]


def test_factors_survive_saving_and_may_be_grids(read, tmp_path):
    layout = read("strain,1,2\nA,N2,N2\nB,daf,daf\n\nAuxin,1,2\nA,,IAA\nB,,IAA", by=["auxin"])
    layout.save(tmp_path / "saved.csv")
    saved = read_layout(tmp_path / "saved.csv")
    assert (saved, saved.factors) == (layout, ("strain", "Auxin"))
    assert saved.conditions == ["N2", "N2 IAA", "daf", "daf IAA"]


def test_several_grids_are_plates(read):
    entries = read(grid("P1", "a", "") + grid("P2", "b", "")).entries
    assert entries == (Entry("a", well="A01", plate="P1"), Entry("b", well="A01", plate="P2"))


def test_excel_cells_read_as_they_show(read):
    def prepare(sheet):
        sheet["B2"].number_format = "0.00"
        sheet.merge_cells("B4:B5")

    rows = [["well", "condition"], ["A1", 0.1], ["A2", "=1+1"], ["A3", "NA"], ["A4", None]]
    assert [entry.condition for entry in read(rows, prepare).entries] == ["0.10", "=1+1", "NA", "NA"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "found no layout"),
        ("well,condition\n", "no condition is filled in"),
        ("well,condition\nZ99,a\n", "row 2: 'Z99' is not a well"),
        ("well,condition\n,a\n", "no image or well"),
        ("well,condition,dose\nA1,a,0,5\n", "more cells than the header"),
        ("well;condition;dose\nA1;a;1,000\n", "two ways"),
        ("well;condition;dose\nA1;a;1.000\nA2;a;0,5\n", "two ways"),
        ("well,well,treatment\nA1,A2,a\n", "could each be the well"),
        ("well,condition,Day\nA1,a,1\nA2,a,2\n", "'Day' varies within a condition"),
        ("well,condition,batch,replicate\nA1,a,1,\nA2,a,2,\n", "'batch' varies within a condition"),
        ("well,strain,drug\nA1,N2,a\nA2,#REF!,a\n", "row 3: the condition is the spreadsheet error"),
        ("well,condition,dose\nA1,a,#REF!\n", "row 2: the dose is the spreadsheet error"),
        (("N2," * 7 + "daf\n") * 12, "on its side"),
        ("a,b\n" * 7, "found no layout"),
        (grid("", "a", "") * 2, "several grids"),
        ([["well", "condition"], ["A1", datetime.datetime(2026, 10, 1)]], "into the date"),
    ],
)
def test_doubtful_layouts_name_their_cause(read, content, cause):
    with pytest.raises(WormsightError, match=cause):
        read(content)


@pytest.mark.parametrize(("name", "cause"), [("a.xlsx", "not an Excel"), ("a.xls", "save")])
def test_unreadable_files(tmp_path, name, cause):
    (tmp_path / name).write_bytes(b"well,condition\nA1,5 \xb5M")
    with pytest.raises(WormsightError, match=cause):
        read_layout(tmp_path / name)


texts = st.one_of(
    st.sampled_from(["<b>", "=1+1", "NA", "0.10", "'=x", "-", "#N/A", 'a;"b",c']),
    st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8).map(tidy),
)


@given(st.lists(texts, min_size=1, max_size=4), st.sampled_from(["csv", "xlsx"]))
def test_a_saved_layout_reads_back(tmp_path_factory, conditions, suffix):
    path = tmp_path_factory.mktemp("layout") / f"layout.{suffix}"
    entries = [
        Entry(text, well=f"A0{n + 1}", replicate=text, dose=Dose(1.125)) for n, text in enumerate(conditions)
    ]
    Layout(tuple(entries), "µM").save(path)
    assert read_layout(path) == Layout(tuple(entries), "µM")


def conditions(entries, names):
    return {
        name: entry.condition
        for name, entry in match_images(Layout(tuple(entries)), places_of(names)).items()
    }


def test_images_match_however_their_paths_are_written():
    names = ["day 1/a.tif", "day 1/b.v2.TIF", "day 2/c.tif", "d.lif#1", "d.lif#2", "aa.tif"]
    written = ["C:\\data\\day 1\\a.tif", "B.v2", "c.tif", "d.lif"]
    assert list(conditions([Entry(text, text) for text in written], names).values()) == [*written, "d.lif"]


def test_images_match_by_a_pattern_or_by_another_channels_file():
    names = ["x/N2_[1]_bf.tif", "x/N2_[2]_bf.tif", "x/N22_bf.tif", "y/daf_bf.tif"]
    layout = Layout((Entry("a", "n2_[*"), Entry("b", "daf_gfp")))
    matched = match_images(layout, places_of(names), {"y/daf_gfp.tif": names[3]})
    assert [name in matched and matched[name].condition for name in names] == ["a", "a", False, "b"]


def test_plates_are_found_in_paths():
    entries = [Entry("a", well="A01", plate="1"), Entry("b", well="A01", plate="10")]
    names = ["Plate01/A01_s1.tif", "plate 10_A01_s1.tif", "plate2_A01_s1.tif"]
    assert conditions(entries, names) == {names[0]: "a", names[1]: "b"}
    entries = [Entry("a", well="A01", plate="P1"), Entry("b", well="A01", plate="P2")]
    assert list(conditions(entries, ["P1/plate1/A01.tif", "P2/plate1/A01.tif"]).values()) == ["a", "b"]


@pytest.mark.parametrize(
    ("entries", "names", "cause"),
    [
        ([Entry("a", "x.tif")], ["1/x.tif", "2/x.tif"], "could be"),
        ([Entry("a", "x.tif"), Entry("b", "x")], ["x.tif"], "two entries"),
        ([Entry("a", "x*"), Entry("b", "*y")], ["xy.tif"], "two entries"),
        ([Entry(c, well="A01", plate=c) for c in ("left", "right")], ["A01.tif"], "plate's name"),
    ],
)
def test_doubtful_matches_are_refused(entries, names, cause):
    with pytest.raises(WormsightError, match=cause):
        conditions(entries, names)


@pytest.mark.parametrize("form", ["{day}/{strain}/BF/a.tif", "{strain}/{day}/a.tif"])
def test_subfolders_give_conditions_and_replicates(form):
    pairs = [(strain, day) for strain in ("N2", "daf-2") for day in ("mon", "tue")]
    names = [form.format(strain=strain, day=day) for strain, day in pairs]
    layout = layout_from_subfolders(places_of(names), "n2")
    assert [(entry.condition, entry.replicate) for entry in layout.entries] == pairs


def test_a_template_suggests_wells_only_where_they_vary():
    assert [entry.well for entry in template_for(places_of(["x_A01.tif", "x_A02.tif"])).entries] == [
        "A01",
        "A02",
    ]
    assert [entry.well for entry in template_for(places_of(["x_A01.tif", "y_A01.tif"])).entries] == ["", ""]


def test_groups_and_their_control():
    groups = groups_of(
        [Entry("zinc", dose=Dose.parse(d)) for d in ("1 uM", "1000nM", "0", "100 nM", "0 µM")], ""
    )
    assert [group.label for group in groups] == ["zinc, 0", "zinc, 100 nM", "zinc, 1 µM"]
    assert control_of(groups, " Zinc", None) == groups[0]
    assert control_of(groups, "zinc", "0.1 µM") == groups[1]
    with pytest.raises(WormsightError, match="--control-dose"):
        control_of(groups[1:], "zinc", None)
    with pytest.raises(WormsightError, match="differ only in case"):
        groups_of([Entry("DMSO"), Entry("dmso")], "")
