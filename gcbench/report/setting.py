"""What two results must share before they are pooled or compared."""

from collections.abc import Mapping, Sequence

from gcbench.results.records import Record, Source, Stored

SOURCE_NAMES: dict[Source, str] = {
    "published": "published data",
    "generated": "generated data",
    "local": "local data",
    "none": "no dataset",
}


class Setting(Stored):
    """The problem behind a score: everything about it but the method and the seed."""

    data: Source
    data_digest: str
    maze: str | None
    horizon: int
    radius: float | None
    references: tuple[float, float] | None
    episodes: int
    split: str

    @classmethod
    def of(cls, record: Record) -> Setting:
        return cls(
            data=record.data.source,
            data_digest=record.data.digest,
            maze=record.maze,
            **record.protocol.model_dump(exclude={"name"}),
        )


def recipe_of(record: Record) -> dict[str, object]:
    """The method behind a score, field by field."""
    params = {f"params.{name}": value for name, value in record.params.items()}
    code = {"code": record.code.digest, "plug-in's source": record.plugin and record.plugin.digest}
    return {"algo": record.algo, "policy": record.policy, **params, **code}


def varying_fields(mappings: Sequence[Mapping[str, object]]) -> list[str]:
    return sorted({name for other in mappings for name in differing_fields(mappings[0], other)})


def differing_fields(ours: Mapping[str, object], theirs: Mapping[str, object]) -> list[str]:
    return [field for field in {**ours, **theirs} if ours.get(field) != theirs.get(field)]


def describe_differences(ours: Mapping[str, object], theirs: Mapping[str, object]) -> str:
    """For example "horizon (600 against 300)"."""
    fields = differing_fields(ours, theirs)
    return ", ".join(f"{field} ({ours.get(field)} against {theirs.get(field)})" for field in fields)
