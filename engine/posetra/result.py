"""What every analysis returns. The modules that show it are slow to import, and so load late."""

import os
from typing import TYPE_CHECKING

from posetra.tables.result import ResultTables

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(ResultTables):
    """Arrow tables by name, which can be asked in SQL, drawn, and written as a page.

    The first table is the main one, and the last is the one-row ``summary``.

    Attributes:
        kind: The analysis: ``interactions``, ``predict``, ``leaderboard`` and so on.
        parameters: The options as they were given. ``summary`` has the values that were chosen.
        origin: The inputs, and the line that says how they were read.
    """

    def plot(
        self,
        kind: str | None = None,
        *,
        out: str | os.PathLike[str] | None = None,
        query: object = None,
        pair: tuple[str, str] | None = None,
        top: int | None = None,
    ) -> "Figure":
        """Draw the result, and save the picture if ``out`` names a PNG, SVG or PDF file.

        ``kind`` chooses among a result's pictures, ``query`` and ``pair`` choose a prediction and
        two of its labels, and ``top`` bounds how much is drawn.
        """
        from posetra.present import drawing

        figure = drawing.draw(self, kind, query, pair, top)
        if out is not None:
            drawing.save(figure, out, self.origin.inputs)
        return figure

    def report(self, out: str | os.PathLike[str]) -> None:
        """Write one self-contained HTML page that says what was asked and found."""
        from posetra.present import report

        report.write(self, out)

    def _repr_html_(self) -> str:
        from posetra.present import report

        return report.notebook(self)
