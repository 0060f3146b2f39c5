"""The files that docs/plugins.md prints, by name."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[1] / "docs/plugins.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"^`([\w.]+)`[^\n]*:\n\n```\w+\n(.*?)```", PAGE, re.MULTILINE | re.DOTALL))
