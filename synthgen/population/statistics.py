"""The population file: fitted statistics as JSON, and none of the rows behind them."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from synthgen.body.prior import Numbers
from synthgen.body.stance import ANGLE_NAMES
from synthgen.config.base import Sex
from synthgen.config.population import PopulationConfig, TargetConfig
from synthgen.errors import SynthgenError, refuse_newer
from synthgen.population.dimensions import CORE, Proportions
from synthgen.population.mixture import Mixture
from synthgen.population.ratios import LEVELS
from synthgen.population.shapes import ShapeMap

FORMAT_VERSION = 1
CAMERA_NAMES = ("pitch_deg", "yaw_deg", "roll_deg", "height_m")
_MAX_FILE_BYTES = 50 << 20


@dataclass(frozen=True, eq=False)
class TableTarget:
    """Another table's distribution over the core dimensions that it has."""

    columns: list[int]  # into CORE
    mixture: Mixture  # over their logarithms


@dataclass(frozen=True, eq=False)
class SexStatistics:
    people: int  # how many the source held
    mixtures: list[Mixture]  # of 1, 2, ... clusters over the logarithms of CORE, leanest cluster first
    bics: list[float]
    clusters: int  # the number that is used unless a config asks for another
    ratio_quantiles: Numbers
    proportions: Proportions
    shape_map: ShapeMap
    table_target: TableTarget | None

    def __post_init__(self) -> None:
        sizes = [mixture.means.shape for mixture in self.mixtures]
        if not 1 <= self.clusters <= len(sizes) or sizes != [(k + 1, len(CORE)) for k in range(len(sizes))]:
            raise ValueError("the mixtures do not have the sizes that they should")
        if self.ratio_quantiles.shape != LEVELS.shape or self.shape_map.centre_mm.shape != (len(CORE),):
            raise ValueError("its lists of numbers differ in size from those that it should have")


@dataclass(frozen=True, eq=False)
class Population:
    sources: list[str]  # file names, for credit
    sexes: dict[Sex, SexStatistics]
    target: TargetConfig
    poses: Mixture | None  # over ANGLE_NAMES
    cameras: Mixture | None  # over CAMERA_NAMES
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        if not self.sexes:
            raise ValueError("it holds neither women nor men")
        for mixture, names in ((self.poses, ANGLE_NAMES), (self.cameras, CAMERA_NAMES)):
            if mixture is not None and mixture.means.shape[1] != len(names):
                raise ValueError(f"a mixture over {names[0]} and the rest needs {len(names)} dimensions")


_FILE = TypeAdapter(Population)


def population_path(config: PopulationConfig) -> Path:
    return config.file if isinstance(config.file, Path) else Path(__file__).parent / "data" / "nhanes.json"


def save_population(population: Population, path: Path) -> None:
    path.write_bytes(_FILE.dump_json(population))


def load_population(path: Path) -> Population:
    problem = f"{path} is not a population file from `synthgen population fit`"
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise SynthgenError(f"{problem}: it is larger than 50 MB.")
        values = json.loads(path.read_bytes())
        refuse_newer(path, values["format_version"], FORMAT_VERSION)
        return _FILE.validate_python(values)
    except OSError as error:
        raise SynthgenError(f"Cannot read the population {path}: {error.strerror}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise SynthgenError(f"{problem}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise SynthgenError(f"{problem}.") from error
