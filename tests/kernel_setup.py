"""Imported first in each test kernel, to spare it work that no test looks at."""

import gc

import matplotlib.pyplot as plt
from IPython import get_ipython

# The default spends a sixth of the imports' time looking for garbage.
gc.set_threshold(100_000)

# Every figure is still laid out and drawn, but small, and not measured again for cropping.
get_ipython().config.InlineBackend.print_figure_kwargs = {"bbox_inches": None, "dpi": 30}
plt.draw_all = lambda: None  # after each cell, pyplot would draw it once more, for no window
