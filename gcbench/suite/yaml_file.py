"""YAML as plain values that remember where they stand in their file.

Scalars stay text until a model gives them a type, so `3e-4` is a number and a task called `no` is not False.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from gcbench.errors import InputError
from gcbench.fields import FieldError, Place

MAX_BYTES = 256 * 1024
MAX_VALUES = 100_000  # once aliases are expanded
MAX_DEPTH = 32


@dataclass
class YamlFile:
    path: Path
    content: Any = None
    lines: dict[Place, int] = field(default_factory=dict)
    _values: int = 0

    @classmethod
    def read(cls, path: Path) -> YamlFile:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES // 1024} KiB")
        file = cls(path)
        try:
            root = yaml.compose(path.read_bytes(), yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            raise InputError(_describe_syntax_error(path, error)) from None
        except yaml.reader.ReaderError as error:
            raise InputError(f"{path}: not UTF-8 text, at byte {error.position} ({error.reason})") from None
        except RecursionError:
            raise InputError(f"{path}: nested deeper than the limit of {MAX_DEPTH}") from None
        file.content = file._convert(root, ()) if root else {}
        return file

    def error(self, place: Place, cause: str) -> InputError:
        known = next((place[:n] for n in range(len(place), 0, -1) if place[:n] in self.lines), ())
        return InputError(f"{self.path}:{self.lines.get(known, 1)}: {FieldError(place, cause)}")

    def _convert(self, node: yaml.Node, place: Place) -> Any:
        self.lines.setdefault(place, node.start_mark.line + 1)
        self._values += 1
        if self._values > MAX_VALUES or len(place) > MAX_DEPTH:
            raise self.error(
                place[:1], f"expands past the limit of {MAX_VALUES:,} values or {MAX_DEPTH} levels"
            )
        if isinstance(node, yaml.SequenceNode):
            return [self._convert(item, (*place, i)) for i, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._convert_mapping(node, place)
        return None if node.tag.endswith(":null") else node.value

    def _convert_mapping(self, node: yaml.MappingNode, place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(place, "a key must be plain text")
            here = (*place, key.value)
            first, self.lines[here] = self.lines.get(here), key.start_mark.line + 1
            if key.value in mapping:
                raise self.error(here, f"duplicate key; it is also on line {first}")
            mapping[key.value] = self._convert(value, here)
        merged = mapping.pop("<<", {})
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise self.error((*place, "<<"), "only mappings can be merged")
            mapping = defaults | mapping
        return mapping


def _describe_syntax_error(path: Path, error: yaml.MarkedYAMLError) -> str:
    mark, cause = error.problem_mark, ", ".join(filter(None, (error.context, error.problem)))
    if not mark:
        return f"{path}: {cause}"
    for number, line in enumerate((mark.buffer or "").splitlines(), 1):
        if "\N{NO-BREAK SPACE}" in line.partition("#")[0]:  # pasted from a page, and invisible
            cause += f"; line {number} has a no-break space"
            break
    return f"{path}:{mark.line + 1}:{mark.column + 1}: {cause}"
