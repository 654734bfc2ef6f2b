"""One self-contained HTML file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from importlib.resources import files

from sqlclass.charts.picture import Picture
from sqlclass.errors import SqlclassError
from sqlclass.files import FilePath, as_path, replacing
from sqlclass.reporting.markup import tag

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


@dataclass(frozen=True, repr=False)
class Page:
    """It runs no script and fetches nothing."""

    title: str
    html: str

    @classmethod
    def of(cls, title: str, subtitle: str, sections: Sequence[tuple[str, str]]) -> Page:
        """Each section is a title and its HTML."""
        style = (files("sqlclass.reporting") / "page.css").read_text(encoding="utf-8")
        links = "".join(
            f'<a href="#part{at}">{escape(name)}</a>' for at, (name, _) in enumerate(sections)
        )
        lines = [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"{tag('title', title)}\n<style>\n{style}</style>\n</head>\n<body>",
            f"<header>{tag('h1', title)}{tag('p', subtitle)}<nav>{links}</nav></header>",
            *(
                f'<section id="part{at}">{tag("h2", name)}\n{html}</section>'
                for at, (name, html) in enumerate(sections)
            ),
            "</body>\n</html>\n",
        ]
        return cls(title, "\n".join(lines))

    def save(self, path: FilePath) -> None:
        """An earlier file is replaced only by a complete new one."""
        if as_path(path).suffix.lower().removeprefix(".") in Picture.formats:
            raise SqlclassError(f"A report is HTML, so {path} would not open. End it in .html.")
        with replacing(path) as draft:
            draft.write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # A frame keeps the page's style out of the notebook's.
        look = "width:100%;height:720px;border:0"
        return f'<iframe sandbox style="{look}" srcdoc="{escape(self.html)}"></iframe>'

    def __repr__(self) -> str:
        return f"<Page {self.title!r}>"
