"""A method's paper and its departures from it, as data. Footnotes and the manual are both made from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from gcbench.api.settings import Settings


@dataclass(frozen=True)
class Departure:
    """A difference in kind. In its texts, `{name}` stands for the value of that param."""

    phrase: str  # a few words, for a footnote
    ours: str
    theirs: str
    undone_by: Mapping[str, Any] = field(default_factory=dict)  # params that give the paper's form, if any do
    tuned_by: tuple[str, ...] = ()  # params that have an effect only while it applies
    only_with: Mapping[str, Any] = field(default_factory=dict)  # params without which it does not arise

    def applies(self, config: Settings) -> bool:
        if differing(config, self.only_with):
            return False
        return not self.undone_by or bool(differing(config, self.undone_by))


@dataclass(frozen=True)
class Paper:
    """Each param belongs in one of the last four fields. One that is in none is always footnoted."""

    method: str
    authors: str  # with the year
    # Sizes, updates and rates: the paper's value, or None if it is not known. These need no footnote.
    budget: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)  # the paper's values; any other is footnoted
    choices: tuple[str, ...] = ()  # params that only choose among the paper's own variants
    departures: tuple[Departure, ...] = ()

    @property
    def params(self) -> set[str]:
        """All that are accounted for."""
        of_departures = (name for each in self.departures for name in (*each.undone_by, *each.tuned_by))
        return {*self.budget, *self.settings, *self.choices, *of_departures}

    def footnote(self, config: Settings) -> str | None:
        """One sentence with all that differs beyond size and budget, if anything does."""
        values = {name: spell(value) for name, value in config}
        phrases = [each.phrase.format_map(values) for each in self.departures if each.applies(config)]
        marked = differing(config, self.settings) + [name for name in values if name not in self.params]
        phrases += [f"{name}={values[name]}" for name in marked]
        return f"Departs from {self.method} ({self.authors}): {', '.join(phrases)}." if phrases else None


def differing(config: Settings, values: Mapping[str, Any]) -> list[str]:
    """The params that the config has, and gives another value."""
    return [name for name, value in values.items() if getattr(config, name, value) != value]


def spell(value: object) -> str:
    """As a suite would write it."""
    if isinstance(value, bool):
        return str(value).lower()
    return "null" if value is None else str(value).removesuffix(".0")
