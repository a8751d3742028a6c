"""Configs from presets, YAML files and `KEY=VALUE` overrides."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from synthgen.config.root import Config
from synthgen.errors import SynthgenError, nearest_name
from synthgen.resources import shipped_folder

_Model = TypeVar("_Model", bound=BaseModel)
_MAX_FILE_BYTES = 1 << 20


def preset_names(folder: str = "") -> list[str]:
    return sorted(path.stem for path in (shipped_folder("configs") / folder).glob("*.yaml"))


def load_config(
    preset_or_file: str | os.PathLike[str] | Config = "default", overrides: Sequence[str] = ()
) -> Config:
    """Paths come out absolute: a file's are relative to it, an override's to the working directory."""
    if isinstance(preset_or_file, Config):
        return config_of(preset_or_file.model_dump(), overrides)
    return load_preset(Config, "", preset_or_file, overrides)


def load_preset(
    model: type[_Model], folder: str, preset_or_file: str | os.PathLike[str], overrides: Sequence[str]
) -> _Model:
    """Like `load_config`, for any kind of config whose presets are in that folder of `configs`."""
    path = _config_path(folder, preset_or_file)
    return _overridden(model, _anchored(read_yaml(path), model, path.parent), overrides)


def config_of(values: Mapping[str, Any], overrides: Sequence[str] = ()) -> Config:
    return _overridden(Config, values, overrides)


def load_section(model: type[_Model], path: Path) -> _Model:
    """Any other YAML file, read and checked as a config is."""
    return validated(model, _anchored(read_yaml(path), model, path.parent), str(path))


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise SynthgenError(f"{path} is too large for a config: the limit is 1 MB.")
        with path.open("rb") as file:
            values = yaml.load(file, _StrictLoader)
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise SynthgenError(f"Cannot read {path}: {error}") from error
    if not isinstance(values, dict | None):
        raise SynthgenError(f"{path} must hold `key: value` lines.")
    return values or {}


def validated(model: type[_Model], values: Mapping[str, Any], source: str) -> _Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = "\n".join(f"  {_explain(model, problem)}" for problem in error.errors())
        raise SynthgenError(f"Something is wrong in {source}:\n{problems}") from error


def with_paths(value: Any, change: Callable[[Path], Path]) -> Any:
    """A config, or any part of one, with `change` applied to each path in it."""
    if isinstance(value, BaseModel):
        return value.model_copy(update={name: with_paths(item, change) for name, item in value})
    if isinstance(value, tuple):
        return tuple(with_paths(item, change) for item in value)
    return change(value) if isinstance(value, Path) else value


def config_keys(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    """Every dotted key, sections included."""
    for name, field in model.model_fields.items():
        yield prefix + name
        if section := section_in(field.annotation):
            yield from config_keys(section, f"{prefix}{name}.")


def section_in(annotation: Any) -> type[BaseModel] | None:
    """The section that a field holds, be it optional or in a list."""
    sections = (kind for kind in _types_in(annotation) if issubclass(kind, BaseModel))
    return next(sections, None)


class _StrictLoader(yaml.SafeLoader):
    """PyYAML lets the last of two equal keys win, silently, and lets aliases nest without end."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent) and not isinstance(
            self.anchors.get(self.peek_event().anchor), yaml.ScalarNode
        ):
            raise yaml.MarkedYAMLError(
                problem="an alias may repeat one value only", problem_mark=self.get_mark()
            )
        return super().compose_node(parent, index)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"`{key.value}` is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _overridden(model: type[_Model], values: Mapping[str, Any], overrides: Sequence[str]) -> _Model:
    for override in overrides:
        values = _merged(values, _anchored(_parse_override(override), model, Path.cwd()))
    return validated(model, values, "the config")


def _config_path(folder: str, preset_or_file: str | os.PathLike[str]) -> Path:
    name, presets = os.fspath(preset_or_file), preset_names(folder)
    if isinstance(preset_or_file, str) and name in presets:
        return shipped_folder("configs") / folder / f"{name}.yaml"
    if not (path := Path(name).expanduser()).is_file():
        raise SynthgenError(f"`{name}` is neither a file nor a preset. The presets are {', '.join(presets)}.")
    return path


def _parse_override(override: str) -> dict[str, Any]:
    key, equals, text = override.partition("=")
    if not (equals and key.strip() and text.strip()):
        raise SynthgenError(f"Write --set as KEY=VALUE, such as cycles.samples=16, not `{override}`.")
    try:
        value = yaml.load(text, _StrictLoader)
    except (ValueError, yaml.YAMLError) as error:
        raise SynthgenError(f"The value in --set {override} is not valid YAML: {error}") from error
    for name in reversed(key.strip().split(".")):
        value = {name: value}
    return value


def _merged(base: Any, change: Any) -> Any:
    if isinstance(base, dict) and isinstance(change, dict):
        return base | {key: _merged(base.get(key), value) for key, value in change.items()}
    return change


def _types_in(annotation: Any) -> Iterator[type]:
    if isinstance(annotation, type) and not get_args(annotation):
        yield annotation
    for argument in get_args(annotation):
        yield from _types_in(argument)


def _anchored(value: Any, annotation: Any, folder: Path) -> Any:
    """`value` with its paths made absolute, and its choices in lower case. A listed choice is no path."""
    section = section_in(annotation)
    if value is None and annotation is section is not None:  # a heading with nothing under it
        return {}
    if get_args(annotation)[1:] == (...,) and isinstance(value, list | str | int | float):
        items = value if isinstance(value, list) else [value]  # one item needs no brackets
        return [_anchored(item, get_args(annotation)[0], folder) for item in items]
    if isinstance(value, list):
        return [_anchored(item, annotation, folder) for item in value]
    if isinstance(value, dict):
        fields = {name: field.annotation for name, field in section.model_fields.items()} if section else {}
        other = None if section else annotation
        return {key: _anchored(item, fields.get(key, other), folder) for key, item in value.items()}
    if not isinstance(value, str) or _is_choice(value, annotation):
        return value
    if Path in _types_in(annotation):
        return os.path.normpath(folder.absolute() / Path(value).expanduser())
    return value.lower() if _is_choice(value.lower(), annotation) else value


def _is_choice(word: str, annotation: Any) -> bool:
    return any(argument == word or _is_choice(word, argument) for argument in get_args(annotation))


def _explain(model: type[BaseModel], problem: Mapping[str, Any]) -> str:
    key = ".".join(str(part) for part in problem["loc"])
    if problem["type"] == "extra_forbidden":
        keys = list(config_keys(model))
        misplaced = [valid for valid in keys if valid.rpartition(".")[2] == problem["loc"][-1]]
        return f"{key}: no such key. Did you mean {nearest_name(key, misplaced or keys)}?"
    if problem["type"] == "model_type":
        return f"{key}: this is a section, so it needs `key: value` lines under it"
    message = problem["msg"].removeprefix("Value error, ").replace("a valid tuple", "a list, such as [a, b]")
    given = "" if isinstance(problem["input"], dict | list) else f" (got {problem['input']!r})"
    return f"{key}: {message}{given}" if key else message
