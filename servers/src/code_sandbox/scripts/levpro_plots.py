"""A Matplotlib back end for a place with no screen: a figure that is shown, or left open, becomes a PNG."""

import atexit
import itertools
import os
from typing import Any

from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg


class FigureCanvas(FigureCanvasAgg):  # type: ignore[misc, unused-ignore]
    saved = False

    def print_figure(self, *args: Any, **kwargs: Any) -> Any:
        self.saved = True
        return super().print_figure(*args, **kwargs)


def show(*_args: Any, **_kwargs: Any) -> None:
    """Like closing the windows, this makes the next plot start afresh."""
    # Set where the current folder is a copy of the workspace, in which figures do not belong.
    folder = os.environ.get("LEVPRO_FIGURES", "")
    for manager in Gcf.get_all_fig_managers():
        figure = manager.canvas.figure
        if figure.axes and not getattr(manager.canvas, "saved", False):
            names = (os.path.join(folder, f"figure-{number}.png") for number in itertools.count(1))
            figure.savefig(next(name for name in names if not os.path.lexists(name)))
    Gcf.destroy_all()


atexit.register(show)
