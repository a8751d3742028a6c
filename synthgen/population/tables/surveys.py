"""Built-in mappings for NHANES and ANSUR II."""

from collections.abc import Sequence

import pandas as pd

from synthgen.config.tables import Column, TableMapping, Unit
from synthgen.errors import SynthgenError


def _columns(unit: Unit | None, **headings: str) -> dict[str, Column]:
    return {name: Column(heading=heading, unit=unit) for name, heading in headings.items()}


NHANES = TableMapping(
    sex_codes={"1": "male", "2": "female"},
    columns=_columns(None, sex="riagendr", age_years="ridageyr", pregnant="ridexprg")
    | _columns(None, survey_weight="wtmec2yr")
    | _columns("kg", weight_kg="bmxwt")
    | _columns(
        "cm", height_mm="bmxht", waist_mm="bmxwaist", hip_mm="bmxhip", thigh_mm="bmxthicr", calf_mm="bmxcalf",
        bicep_mm="bmxarmc", upper_arm_length_mm="bmxarml", upper_leg_length_mm="bmxleg",
    ),
)  # fmt: skip

# ANSUR's waist, thigh and biceps are not taken as NHANES takes them, so they have names of their own.
ANSUR = TableMapping(
    columns=_columns(None, sex="gender", age_years="age")
    | _columns("hg", weight_kg="weightkg")
    | _columns(
        "mm", height_mm="stature", hip_mm="buttockcircumference", chest_mm="chestcircumference",
        neck_mm="neckcircumference", calf_mm="calfcircumference", navel_waist_mm="waistcircumference",
        upper_thigh_mm="thighcircumference", flexed_bicep_mm="bicepscircumferenceflexed",
        lower_thigh_mm="lowerthighcircumference", ankle_mm="anklecircumference",
        wrist_mm="wristcircumference", head_mm="headcircumference",
        flexed_forearm_mm="forearmcircumferenceflexed", neck_base_mm="neckcircumferencebase",
        shoulder_girth_mm="shouldercircumference", chest_breadth_mm="chestbreadth",
        chest_depth_mm="chestdepth", waist_breadth_mm="waistbreadth", waist_depth_mm="waistdepth",
        hip_breadth_mm="hipbreadth", hip_depth_mm="buttockdepth", biacromial_breadth_mm="biacromialbreadth",
        bideltoid_breadth_mm="bideltoidbreadth", bicristal_breadth_mm="bicristalbreadth",
        cervicale_height_mm="cervicaleheight", suprasternale_height_mm="suprasternaleheight",
        acromion_height_mm="acromialheight", axilla_height_mm="axillaheight", chest_height_mm="chestheight",
        tenth_rib_height_mm="tenthribheight", navel_height_mm="waistheightomphalion",
        iliac_crest_height_mm="iliocristaleheight", trochanter_height_mm="trochanterionheight",
        buttock_height_mm="buttockheight", crotch_height_mm="crotchheight", wrist_height_mm="wristheight",
        knee_height_mm="kneeheightmidpatella", ankle_height_mm="lateralmalleolusheight",
        upper_arm_length_mm="acromionradialelength", forearm_length_mm="radialestylionlength",
        hand_length_mm="handlength", foot_length_mm="footlength", head_length_mm="headlength",
        head_breadth_mm="headbreadth", foot_breadth_mm="footbreadthhorizontal", hand_breadth_mm="handbreadth",
        span_mm="span", sitting_height_mm="sittingheight",
    ),
)  # fmt: skip

HEADINGS = {"seqn"} | {column.heading for survey in (NHANES, ANSUR) for column in survey.columns.values()}


def is_nhanes(text: pd.DataFrame) -> bool:
    return "seqn" in text and ("riagendr" in text or "bmxht" in text)


def is_ansur(text: pd.DataFrame) -> bool:
    return all(heading in text for heading in ("stature", "weightkg", "buttockcircumference"))


def join_nhanes(files: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One row for each respondent, from the body and demographics files of any cycles."""
    rows = pd.concat([file.rename(columns={"wtmecprp": "wtmec2yr"}).filter(HEADINGS) for file in files])
    rows["seqn"] = "NHANES SEQN " + rows["seqn"].str.strip().str.removesuffix(".0")
    joined = rows.groupby("seqn").first()
    if "riagendr" not in joined or "bmxht" not in joined or joined["riagendr"].isna().any():
        raise SynthgenError(
            "NHANES needs the body measures file and the demographics file of the same cycle, "
            "such as P_BMX and P_DEMO."
        )
    return joined.fillna("")


def present(survey: TableMapping, text: pd.DataFrame) -> TableMapping:
    """A survey's mapping without the columns that this cycle or extract lacks."""
    columns = {name: column for name, column in survey.columns.items() if column.heading in text}
    return survey.model_copy(update={"columns": columns})
