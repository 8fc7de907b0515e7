"""A data set's page: its tables, histograms of lengths, and a cloud of its summaries' words."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from wordcloud import STOPWORDS, WordCloud

from swarmsum.experiments.inspection import Inspection
from swarmsum.experiments.presentation.pages import STYLE, write_page
from swarmsum.experiments.presentation.tables import inspection_tables


@rc_context(STYLE)
def write_data_page(path: Path, inspection: Inspection, found: Mapping[str, Any]) -> None:
    write_page(
        path,
        "data.html",
        title=found["data"],
        tables=list(inspection_tables(found)),
        histograms=_histograms(inspection.lengths),
        cloud=_cloud(inspection.summary_words),
    )


def _histograms(lengths: Mapping[str, Mapping[str, list[int]]]) -> Figure:
    figure, kinds = Figure((9, 5)), next(iter(lengths.values()))
    for axes, kind in zip(figure.subplots(2, 2).flat, kinds, strict=True):
        filled = {split: each[kind] for split, each in lengths.items() if each[kind]}
        axes.set(xlabel=kind.capitalize(), ylabel="Share of examples", visible=bool(filled))
        if filled:
            most = max(map(max, filled.values()))
            step = most // 40 + 1
            for split, values in filled.items():
                shares = np.full(len(values), 1 / len(values))
                bins = (np.arange(0, most + 2 * step, step) - 0.5).tolist()
                axes.hist(values, bins, weights=shares, histtype="step", label=split)
            axes.legend()
    return figure


def _cloud(words: Counter[str]) -> Figure | None:
    telling = {
        word: count for word, count in words.items() if word not in STOPWORDS and len(word) > 1
    }
    if not telling:
        return None
    cloud = WordCloud(width=900, height=400, background_color="white", random_state=0)
    figure = Figure((9, 4))
    figure.figimage(cloud.generate_from_frequencies(telling).to_array())
    return figure
