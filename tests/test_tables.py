import numpy as np
import openpyxl
import pandas as pd
import pytest

from synthgen.config.tables import TableMapping
from synthgen.errors import SynthgenError
from synthgen.population.tables.cameras import read_cameras
from synthgen.population.tables.measurements import read_measurements

CLEAN = "sex,height_cm,weight_kg,waist_cm\nmale,180.5,80.2,90.1\nfemale,165,60.4,\nfemale,170,72,85.5\n"
EXPECTED = pd.DataFrame(
    {
        "sex": ["male", "female", "female"],
        "survey_weight": 1.0,
        "height_mm": [1805.0, 1650, 1700],
        "weight_kg": [80.2, 60.4, 72],
        "waist_mm": [901, np.nan, 855],
    }
)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", reader=read_measurements, **mapping):
        path = tmp_path / "table.CSV"
        path.write_bytes(text.encode(encoding))
        return reader([path], TableMapping(**mapping))

    return read


def assert_expected(rows):
    pd.testing.assert_frame_equal(rows.frame.reset_index(drop=True), EXPECTED, check_dtype=False, rtol=1e-4)
    assert rows.left_out == []


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.upper(),
        CLEAN.replace("80.2", '"80,2"'),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", ").replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ",").replace("\n", ";\r\n"),
        "Height and weight, spring\n,,,\n" + CLEAN.replace("\nf", "\n\n,,,\nf"),
        "sep=,\n" + CLEAN.replace("60.4,", "60.4,n/a"),
        CLEAN.replace(
            "sex,height_cm,weight_kg,waist_cm", "Gender,Stature (cm),Body mass [kg],Waist girth in cm"
        ),
        CLEAN.replace("sex,height_cm,weight_kg,waist_cm", "sex,height,weight,waist\n,cm,kg,cm"),
        CLEAN.replace("180.5", "1.805 m").replace("72", "158.733 lbs").replace("\nmale", "\nM."),
        'sex,height_mm,weight_kg,waist_mm\nm,"1,805",80.2,901\nf,"1,650",60.4\nf,1.7e3,72,855',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    assert_expected(read(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_encodings(read, encoding):
    assert_expected(read("Mesures de l'été, Besançon\n" + CLEAN, encoding))


def test_a_mapping_names_columns_units_and_codes(read):
    rows = read(
        "Geschlecht;Größe;Gewicht;Taille;Ort\n1;1,805;80,2;90,1;a\n2;1,65;60,4;;b\n2;1,7;72;85,5;c\n",
        columns={
            "sex": {"heading": "geschlecht"},
            "height_mm": {"heading": "Größe", "unit": "m"},
            "weight_kg": {"heading": "Gewicht", "unit": "kg"},
            "waist_mm": {"heading": "Taille", "unit": "cm"},
        },
        sex_codes={1: "male", 2: "female"},
    )
    assert_expected(rows)
    assert "Ignored the columns ort" in rows.summary()


def test_a_workbook_is_read_from_the_sheet_with_the_table(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "people.xlsx"
    book.active.append(["Notes on height"])
    sheet = book.create_sheet("Spring")
    for row in (["Survey"], [], list(EXPECTED), *EXPECTED.replace(np.nan, None).to_numpy().tolist()):
        sheet.append(row)
    book.save(path)
    assert_expected(read_measurements([path]))

    book.copy_worksheet(sheet).title = "Autumn"
    book.save(path)
    with pytest.raises(SynthgenError, match="Autumn, Spring"):
        read_measurements([path])
    assert_expected(read_measurements([path], TableMapping(sheet="Autumn")))


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("male,1.8,80,90", "height outside"),
        ("male,180,8.1,90", "BMI outside"),
        ("male,180,80,35.5", "waist_mm does not go with"),
        ("male,180,190,85", "waist_mm does not go with"),
        ("male,180,80,about 90", "waist_mm is not a number"),
        ("male,180,inf,90", "weight_kg is not a number"),
        ("male,,80,90", "no height"),
        ("Total,515.5,212.6,175.6", "sex not given"),
    ],
)
def test_a_bad_row_is_left_out_and_named(read, row, reason):
    rows = read(CLEAN + row)
    assert len(rows.frame) == 3
    assert reason in rows.summary()
    assert "row 5" in rows.summary()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n1,2\n", "no heading that synthgen knows"),
        (CLEAN.splitlines()[0], "no rows"),
        (CLEAN.replace("height_cm", "height"), "in which unit height is"),
        (CLEAN.replace("height_cm", "height_kg"), "cannot be in kg"),
        (CLEAN.replace("height_cm", "height_mm"), "height_mm has a median.*Is it in cm"),
        (CLEAN.replace("waist_cm", "waist_in"), "waist_mm has a median.*Is it in cm"),
        (CLEAN.replace("weight_kg", "weight_lb"), "weight_kg has a median.*Is it in kg"),
        ("sex,height_cm,weight_kg\nm,180,176\nf,165,133\n", "weight_kg has a median.*Is it in lb"),
        (CLEAN.replace("waist_cm", "stature_cm"), "two columns for height_mm"),
        (CLEAN.replace("weight_kg", "x"), "no column for weight_kg"),
        (CLEAN.replace("sex", "x"), "no column for sex"),
        (CLEAN.replace("female", "2").replace("male", "1"), "sex_codes"),
        (CLEAN.replace(".", ","), "row 2 has 7 cells under 4 headings"),
        ("sex;height_m;weight_kg\nm;1,805;80\n", "decimals or thousands"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(read, text, message):
    with pytest.raises(SynthgenError, match=message):
        read(text)


def test_girths_vouch_for_a_very_heavy_population(read):
    assert len(read("sex,height_cm,weight_kg,waist_cm\nm,180,176,150\nf,165,133,132\n").frame) == 2


def test_typos_in_a_mapping_name_the_nearest(read):
    with pytest.raises(SynthgenError, match="Did you mean waist_mm"):
        read(CLEAN, columns={"waistmm": {"unit": "cm"}})
    with pytest.raises(SynthgenError, match="Did you mean waist_cm"):
        read(CLEAN, columns={"waist_mm": {"heading": "wiast cm"}})


def test_a_table_past_the_size_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("synthgen.population.tables.reader.MAX_TABLE_MB", 1e-5)
    with pytest.raises(SynthgenError, match="larger than the limit"):
        read(CLEAN)


def test_nhanes_files_are_joined_and_filtered(tmp_path):
    body, demographics, own = (tmp_path / name for name in ("bmx.csv", "demo.csv", "own.csv"))
    body.write_text("SEQN,BMXWT,BMXHT,BMXWAIST\n1,80.2,180.5,90.1\n2,40,150,60\n3,70,160,99\n4,60.4,165,\n")
    demographics.write_text(
        "SEQN,RIAGENDR,RIDAGEYR,RIDEXPRG,WTMECPRP\n4,2,30,2,7.5\n3,2,30,1,9\n2,1,12,,9\n1,1,50,,2.5\n"
    )
    rows = read_measurements([body, demographics])
    assert rows.frame[["sex", "survey_weight", "height_mm"]].to_numpy().tolist() == [
        ["male", 2.5, 1805],
        ["female", 7.5, 1650],
    ]
    assert [item.reason for item in rows.left_out] == ["under 18 years old", "pregnant"]
    with pytest.raises(SynthgenError, match="demographics file"):
        read_measurements([body])
    own.write_text(CLEAN)
    with pytest.raises(SynthgenError, match="survey weights"):
        read_measurements([body, demographics, own])


def test_real_nhanes_is_the_same_from_csv_and_xpt(outside_data):
    from_csv, from_xpt = (
        read_measurements(sorted((outside_data / "nhanes").glob(f"P_*.{suffix}"))).frame
        for suffix in ("csv", "xpt.gz")
    )
    pd.testing.assert_frame_equal(from_csv, from_xpt)
    assert len(from_csv) > 8600
    assert from_csv["age_years"].min() == 18


def test_real_ansur_agrees_with_pandas(outside_data):
    paths = sorted((outside_data / "ansur2").glob("*.csv"))
    plain = pd.concat([pd.read_csv(path, encoding="latin-1") for path in paths]).query("Age >= 18")
    frame = read_measurements(paths).frame
    assert frame["sex"].tolist() == plain["Gender"].str.lower().tolist()
    np.testing.assert_allclose(frame["weight_kg"], plain["weightkg"] / 10)
    np.testing.assert_allclose(frame["navel_waist_mm"], plain["waistcircumference"])
    assert "waist_mm" not in frame


def test_cameras_stay_inside_the_limits(read):
    rows = read(
        "Pitch;Roll (rad);Camera height cm\n-3,5;0,1;120\n40;0;120\n2;0;20\n1;;110\n", reader=read_cameras
    )
    assert rows.frame.to_dict("records") == [
        pytest.approx({"pitch_deg": -3.5, "roll_deg": np.degrees(0.1), "height_m": 1.2})
    ]
    assert len(rows.left_out) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pitch,roll\n0.1,-0.05\n0.2,0.01\n", "radians"),
        ("pitch,height_m\n3,120\n", "Is it in cm"),
        ("pitch\n88\n91\n", "no usable row"),
    ],
)
def test_camera_unit_mix_ups_are_refused(read, text, message):
    with pytest.raises(SynthgenError, match=message):
        read(text, reader=read_cameras)
