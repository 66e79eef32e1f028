"""Every Python block in the manual runs, and every link in it leads somewhere."""

import re
from pathlib import Path

import jupytext
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
SLOW_PAGES = (
    "advice",
    "evaluation",
    "integrations",
    "language-models",
    "ranges",
    "solver",
    "text",
    "training",
)


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def marked(page):
    slow = [pytest.mark.slow] * (page.stem in SLOW_PAGES)  # they compile the most
    return pytest.param(page, marks=pytest.mark.release if page == TUTORIAL else slow, id=page.name)


def run(page, edit=str):
    namespace = {"__name__": "manual"}
    for number, block in enumerate(blocks(page), 1):
        exec(compile(edit(block), f"{page.name}, block {number}", "exec"), namespace)


@pytest.mark.parametrize("page", list(map(marked, filter(blocks, PAGES))))
def test_the_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(page)


@pytest.mark.slow
def test_the_tutorial_runs_on_a_tenth_of_its_budgets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(TUTORIAL, lambda block: re.sub(r"((?:decisions|hands)=[\d_]+)0", r"\1", block))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_notebook_is_the_tutorial():
    page, notebook = map(jupytext.read, (TUTORIAL, TUTORIAL.with_suffix(".ipynb")))
    cells = [[(cell.cell_type, cell.source) for cell in each.cells] for each in (page, notebook)]
    assert cells[0] == cells[1], "run scripts/make_notebook"
    assert sum(kind == "code" for kind, _ in cells[1]) == len(blocks(TUTORIAL))
