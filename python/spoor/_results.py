"""What a command returns when that is more than a data frame."""

import base64
import html
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

# Figures are drawn at 300 dpi for a journal's page, and shown somewhat larger than that.
SCREEN_DPI = 130


@dataclass(frozen=True, repr=False)
class Figure:
    """A figure or a report, which shows itself in a notebook. `data` is the file's content."""

    data: bytes
    format: str  # png, svg, pdf or html

    def __repr__(self) -> str:
        return f"<Figure: {self.format}, {len(self.data):,} bytes>"

    def _width(self) -> int:
        return int.from_bytes(self.data[16:20], "big") * SCREEN_DPI // 300

    def _repr_png_(self) -> tuple[bytes, dict[str, int]] | None:
        return (self.data, {"width": self._width()}) if self.format == "png" else None

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self.format == "svg" else None

    def _repr_pdf_(self) -> bytes | None:
        return self.data if self.format == "pdf" else None

    def _repr_html_(self) -> str | None:
        if self.format != "html":
            return None
        page = html.escape(self.data.decode())
        return f'<iframe srcdoc="{page}" style="width:100%;height:80vh;border:0"></iframe>'


class Result:
    """A command's tables, each an attribute, and any figure. The main table comes first."""

    def __init__(self, tables: dict[str, pd.DataFrame], figure: Figure | None = None) -> None:
        self.tables = tables
        self.figure = figure

    def __getattr__(self, name: str) -> pd.DataFrame:
        tables: dict[str, pd.DataFrame] = vars(self).get("tables", {})
        if name not in tables:
            raise AttributeError(f"there is no table '{name}' among: {', '.join(tables)}")
        return tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def _contents(self) -> str:
        return f"Tables: {', '.join(self.tables) or 'none'}"

    def __repr__(self) -> str:
        return "".join(f"{main}\n\n" for main in [*self.tables.values()][:1]) + self._contents()

    def _repr_html_(self) -> str:
        parts = [main.to_html(max_rows=10) for main in [*self.tables.values()][:1]]
        if self.figure is not None:
            source = f"data:image/png;base64,{base64.b64encode(self.figure.data).decode()}"
            parts.insert(0, f'<img src="{source}" width="{self.figure._width()}">')
        return "".join(parts) + f"<p>{html.escape(self._contents())}</p>"


class Scan(Result):
    """A scan's tables. It stands for its directory in `plot` and `enrich`.

    Without `output`, the directory is a temporary one that lasts as long as this object.
    """

    regions: pd.DataFrame
    windows: pd.DataFrame

    def __init__(self, tables: dict[str, pd.DataFrame], directory: Path | None) -> None:
        super().__init__(tables)
        self.directory = directory
