"""The choices that the commands offer. This module imports nothing heavy, so `--help` can list them."""

from enum import StrEnum

DEFAULT_TOLERANCE = 5.0
INCHES = {"column": 3.25, "page": 6.75}  # across a two-column paper


class Format(StrEnum):
    MARKDOWN = "markdown"
    CSV = "csv"
    JSON = "json"
    LATEX = "latex"
    HTML = "html"


class Metric(StrEnum):
    SCORE = "score"
    PERCENT_OF_ORACLE = "percent-of-oracle"
    GAIN = "gain"
    RETURN = "return"
    SUCCESS = "success"


class Kind(StrEnum):
    SCORES = "scores"
    CURVES = "curves"
    CURVES_CPU = "curves-cpu"
    CURVES_ENV_STEPS = "curves-env-steps"
    PROFILES = "profiles"
    ABLATION = "ablation"
    ABLATION_CPU = "ablation-cpu"
    LOSSES = "losses"
    VALUES = "values"
    TRAJECTORIES = "trajectories"
    COVERAGE = "coverage"
    ROLLOUTS = "rollouts"
    SIGNALS = "signals"


class ImageFormat(StrEnum):
    PNG = "png"
    PDF = "pdf"
    SVG = "svg"
