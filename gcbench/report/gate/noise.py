"""How far a score may fall before seed noise no longer explains it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from gcbench.report.statistics import Scores

# Of a whole check, for normal noise. The rest of 1 in 20 is headroom for noise that is not normal.
FALSE_ALARM_RATE = 0.04
POOLED_SHARE = 0.8  # of a measure's false alarms; the test of most seeds has the rest
ASSUMED_DEVIATION = 15.0  # points, where one seed meets one seed and nothing can be estimated
LEAST_COLLAPSE = 25.0  # points; a weak method's seeds halve by chance


@dataclass(frozen=True)
class Limits:
    """A row regresses if its mean falls below `mean`, or over half of its seeds fall below `most`."""

    mean: float
    most: float

    def is_breached_by(self, new: Scores) -> bool:
        return bool(new.mean() < self.mean or 2 * (new < self.most).sum() > len(new))


@dataclass(frozen=True)
class Gate:
    measures: int  # those with seed noise, which share the false alarms (Bonferroni)
    tolerance: float  # points; the floor for when seeds agree by chance

    def limits(self, old: Scores, new: Scores, zero: float = 0.0) -> Limits:
        """All in points. `zero` is what a method that has learned nothing scores."""
        rate = FALSE_ALARM_RATE / max(self.measures, 1)
        scale = np.sqrt(1 / len(old) + 1 / len(new))
        if freedom := len(old) + len(new) - 2:
            # Student's test. If nothing changed, both sides have one variance, so pooling is exact.
            deviation = np.sqrt((len(old) * old.var() + len(new) * new.var()) / freedom)
            margin = stdtrit(freedom, 1 - POOLED_SHARE * rate) * deviation * scale
        else:
            margin = ndtri(1 - rate) * ASSUMED_DEVIATION * scale

        # A broken method is often erratic, and could hide in its own variance. So most seeds are also held
        # to limits that the baseline alone sets, which one unlucky seed cannot breach.
        most = -np.inf
        if len(old) > 1:
            # A median's variance is at most π/2 times a mean's.
            scale = np.sqrt(1 / len(old) + np.pi / 2 / len(new))
            noise = stdtrit(len(old) - 1, 1 - (1 - POOLED_SHARE) * rate) * old.std(ddof=1) * scale
            most = old.mean() - max(self.tolerance, noise)
        # With few seeds and many rows both limits can be too wide to see a collapse, so it has a fixed one.
        if len(new) > 1 and (worst := old.min()) > zero:
            most = max(most, worst - max((worst - zero) / 2, LEAST_COLLAPSE, self.tolerance))
        return Limits(float(old.mean() - max(self.tolerance, margin)), float(most))
