"""What every picture offers, and the way to matplotlib."""

from __future__ import annotations

import io
import warnings
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from sqlclass.charts.style import FAINT, INK, LINE, MOST_IN_LEGEND, MUTED, shortened
from sqlclass.errors import SqlclassError
from sqlclass.files import FilePath, as_path, replacing

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_DPI = 150
_MOST_PIXELS_A_SIDE = 30_000
_MOST_PIXELS = 60e6
_FONT = "DejaVu Sans"
_SETTINGS: dict[Any, Any] = {
    # Users' text is no formula, and stays text in an SVG.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "sqlclass",
    "font.size": 9.5,
    "text.color": INK,
    "axes.edgecolor": LINE,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11.5,
    "axes.titleweight": "bold",
    "axes.titlepad": 10,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "xtick.color": LINE,
    "ytick.color": LINE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "legend.frameon": False,
    "legend.fontsize": 9,
}


def require_matplotlib() -> None:
    try:
        import matplotlib.figure  # noqa: F401
    except ImportError as error:
        raise SqlclassError(
            "Charts need matplotlib. Install it with: pip install 'sqlclass[plot]'"
        ) from error


@contextmanager
def _own_settings() -> Iterator[None]:
    """A block in which a user's matplotlib style has no say, and after which it is as it was."""
    require_matplotlib()
    from matplotlib import style

    with style.context(["default", _SETTINGS]), warnings.catch_warnings():
        # An SVG is drawn with its reader's fonts, whichever this machine lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


class Picture(ABC):
    formats: ClassVar[tuple[str, ...]] = ("svg", "png", "pdf")

    title: str

    @property
    @abstractmethod
    def figure(self) -> Figure:
        """The matplotlib figure, of which pyplot knows nothing."""

    def svg(self) -> str:
        return self._rendered("svg", {"Date": None, "Creator": None}).decode()

    def png(self) -> bytes:
        return self._rendered("png", {})

    def pdf(self) -> bytes:
        return self._rendered("pdf", {"CreationDate": None})

    def save(self, path: FilePath) -> None:
        """Write the picture in the format that the file's name ends in."""
        ending = as_path(path).suffix.lower().removeprefix(".")
        if ending not in self.formats:
            endings = ", ".join(f".{one}" for one in self.formats)
            raise SqlclassError(f"Cannot tell the format of {path}. End its name in: {endings}.")
        content = getattr(self, ending)()
        with replacing(path) as draft:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)

    def html(self) -> str:
        content = b64encode(self.svg().encode()).decode()
        return (
            f'<img alt="{escape(self.title)}" style="max-width:100%" '
            f'src="data:image/svg+xml;base64,{content}">'
        )

    def _repr_html_(self) -> str:
        return self.html()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.title!r}>"

    def _rendered(self, kind: str, metadata: dict[str, None]) -> bytes:
        figure, content = self.figure, io.BytesIO()
        width, height = figure.get_size_inches()
        dpi = min(
            _DPI, _MOST_PIXELS_A_SIDE / max(width, height), (_MOST_PIXELS / width / height) ** 0.5
        )
        if kind == "png" and dpi < _DPI / 2:
            raise SqlclassError("This is too large for a legible PNG. Use SVG, or set max_depth.")
        with _own_settings():
            figure.savefig(content, format=kind, dpi=dpi, metadata=metadata)
        return content.getvalue()


class Chart(Picture):
    """A finished chart. Save it, show it in a notebook, or change its `figure` first."""

    def __init__(
        self, title: str, paint: Callable[[Figure], object], size: tuple[float, float] = (6, 4.2)
    ) -> None:
        self.title = title
        with _own_settings():
            from matplotlib.figure import Figure

            self._figure = Figure(figsize=size, layout="constrained")
            paint(self._figure)
            _add_fonts(self._figure)

    @property
    def figure(self) -> Figure:
        return self._figure


def titled_axes(figure: Figure, title: str, across: str = "", up: str = "") -> Axes:
    axes = figure.add_subplot()
    axes.set(title=shortened(title, 56), xlabel=across and shortened(across, 70))
    axes.set(ylabel=up and shortened(up, 50))
    return axes


def add_legend(figure: Figure, marks: Sequence[Artist], names: Sequence[str]) -> None:
    """Below the chart, where it hides nothing."""
    # matplotlib would drop a name that begins with an underscore.
    labels = [" " * name.startswith("_") + shortened(name, 60) for name in names[:MOST_IN_LEGEND]]
    fitting = int(13 * figure.get_figwidth() / (max(map(len, labels)) + 7))
    columns = max(1, min(len(labels), fitting))
    figure.set_figheight(figure.get_figheight() + 0.2 * ((len(labels) - 1) // columns))
    figure.legend(marks[:MOST_IN_LEGEND], labels, loc="outside lower center", ncols=columns)


def _add_fonts(figure: Figure) -> None:
    """Give each text the installed fonts that have what the usual one lacks, such as Chinese."""
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        found = {_font_with(one) for one in text.get_text() if not one.isascii()}
        if others := sorted(found - {_FONT}):
            text.set_fontfamily([_FONT, *others, "sans-serif"])
            text.set_fontweight("normal")  # Few such fonts have a bold face.


@cache
def _font_with(character: str) -> str:
    from matplotlib.font_manager import findfont, fontManager, get_font

    if get_font(findfont(_FONT)).get_char_index(ord(character)):
        return _FONT
    for font in sorted(fontManager.ttflist, key=lambda font: font.name):
        is_usable = font.weight == 400 and "Last Resort" not in font.name
        is_installed = Path(font.fname).exists()  # The list is a cache.
        if is_usable and is_installed and get_font(font.fname).get_char_index(ord(character)):
            return font.name
    return _FONT
