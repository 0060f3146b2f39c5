"""The README and docs/."""

import re

import pytest

from gcbench import api
from gcbench.suite.catalog import ALGORITHMS
from publishing.beside import GROUNDS
from publishing.pages import BLOCK, PAGES, ROOT, with_tables

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def text_of(page):
    return page.read_text(encoding="utf-8")


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_the_tables_are_the_records(page):
    assert text_of(page) == with_tables(text_of(page)), "run `make reference`"


def test_a_changed_figure_is_noticed():
    block = with_tables("<!-- table mountain_car hilltop -->\n<!-- end -->")
    assert "| oracle " in block
    assert with_tables(block.replace("100.0", "101.0")) == block


def test_a_papers_figures_stand_under_their_own_tasks():
    block = with_tables("<!-- beside maze2d fpg; Paper: MSG, 64 critics -->\n<!-- end -->")
    header, _, ours, theirs = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in block.splitlines()[1:-1]
    )
    assert header[1:4] == ["umaze", "medium", "large"]
    assert theirs[1:] == ["101.1", "57.0", "159.3", "105.8", "–"]
    assert ours[0] == "fpg (online)"
    with pytest.raises(KeyError, match="qlr"):
        with_tables("<!-- beside maze2d qlr -->\n<!-- end -->")


@pytest.mark.parametrize("ground", ["maze2d", "car", "fetch", "fpg"])
def test_every_row_of_the_papers_follows_a_measured_one(ground):
    blocks = [
        match[4].split("; ")
        for page in PAGES
        for match in BLOCK.finditer(text_of(page))
        if match[3] == ground
    ]
    quoted = {row for rows in blocks for row in rows[1:]}
    assert quoted >= {row for column in GROUNDS[ground] for row in column.paper}


def test_every_algorithm_is_in_the_index():
    index = text_of(ROOT / "docs/methods.md")
    assert [name for name in ALGORITHMS if f"`{name}`" not in index] == []


def test_the_plug_in_page_has_all_of_the_api():
    classes = (api.Part, api.Learner, api.Policy, api.Task, api.Sampler, api.Simulator, api.Geometry)
    names = {name for each in classes for name in (*vars(each), *each.__annotations__) if name[0] != "_"}
    names |= {*api.__all__, *api.Config.model_fields, *api.Exploration.model_fields}
    engines_own = {"of", "of_episodes", "with_scales", "move_to"}
    code = " ".join(re.findall(r"`([^`\n]+)`", text_of(ROOT / "docs/plugins.md")))
    assert names - engines_own - set(re.findall(r"\w+", code)) == set()


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
