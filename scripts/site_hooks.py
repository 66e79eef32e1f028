"""For MkDocs: the README is the home page, and the files that pages link to come into the site."""

import re
from pathlib import Path
from typing import Any

import griffe
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
OUTSIDE = re.compile(r"(?<=\]\()\.\./([^)#]+)")  # a link that leaves docs/


class Doctests(griffe.Extension):
    """Shows a docstring's doctest as code, where Markdown would take it for a quotation."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            fenced = r"```pycon\n\g<0>\n```"
            obj.docstring.value = re.sub(r"^>>> .*(\n.+)*", fenced, obj.docstring.value, flags=re.M)


def place_of(path: str) -> str:
    """A browser shows a .txt file, where it would download a script."""
    return f"repository/{path}" + ".txt" * (not path.endswith((".md", ".txt")))


def on_files(files: Files, config: Any) -> Files:
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    home = re.sub(r"\]\((?!http|#|docs/)", "](../", readme).replace("](docs/", "](")
    files.append(File.generated(config, "index.md", content=home))
    pages = [page.content_string for page in files.documentation_pages() if "/" not in page.src_uri]
    for path in {path for text in pages for path in OUTSIDE.findall(text)}:
        files.append(File.generated(config, place_of(path), abs_src_path=str(ROOT / path)))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    inside = "/" in page.file.src_uri
    return markdown if inside else OUTSIDE.sub(lambda link: place_of(link[1]), markdown)
