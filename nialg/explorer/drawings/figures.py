"""matplotlib figures of features, weights, stabilisation and overlap. Each returns its axes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from nialg.analysis.features import FeatureMap, FeatureMaps
from nialg.arrays import Floats
from nialg.codes.words import expect
from nialg.errors import InputError
from nialg.explorer.drawings.axes import BLUE, Axes, axes_or_new
from nialg.explorer.layout import Layout, Shape, choose_layout, shape_of_columns
from nialg.models.adapters import as_model
from nialg.models.protocol import AnyModel
from nialg.networks.neurons import Layers, neurons_of
from nialg.printing import share
from nialg.verify.sample.network import NetworkReport
from nialg.verify.sample.stabilization import StabilizationReport
from nialg.verify.sample.tradeoff import Tradeoff, TradeoffRow

_RED = "#c4302b"
_SIGNED = "RdBu_r"
_MOST_TICKS = 32
_MOST_BARS = 12  # features of a table; the others matter less, and would leave no room to read
_MOST_NUMBERED = 12  # with more classes, the overlap's cells are too small for numbers


def draw_features(
    maps: FeatureMap,
    *,
    ax: Axes | None = None,
    shape: Shape = None,
    feature_names: Iterable[object] | None = None,
) -> Axes:
    """Draw the mean active input, the mean inactive input and their difference.

    This is Figure 2a of the neural-ideals paper. A table's features are ranked by their balance.
    Their bars are in standard deviations, and the figures beside them in the table's own units.

    Args:
        maps: The maps of one neuron, class or relation, from `nialg.feature_maps`.
        ax: The matplotlib axes to draw in. By default a new figure is made.
        shape: The shape in which to draw an input as an image. One number asks for bars.
        feature_names: A name for each value of an input, which is then drawn as bars. Default: a
            data frame's columns.

    Returns:
        The matplotlib axes.

    Raises:
        InputError: If `maps` is not one map, or the shape or names do not fit an input.
        MissingExtraError: If the `plot` extra is not installed.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> from nialg import Network, feature_maps
        >>> network = Network([([[1, -1]], None), ([[1], [-1]], [-1, 0])])
        >>> maps = feature_maps(network, [[0, 1], [3, 0]])
        >>> draw_features(maps.of_neuron(1), ax=Figure().subplots()).get_title()
        'x1: active on 50.0%'
    """
    expect(maps, FeatureMap, "one map, such as feature_maps(...).of_neuron(1)")
    means = [mean for mean in (maps.active, maps.inactive) if mean is not None]
    layout = _layout(maps, shape, feature_names)
    ax = axes_or_new(ax, (7.5, 3))
    ax.set_axis_off()
    rate = share(sum(maps.active_by_class), sum(maps.inputs_by_class))
    state = f"active on {rate}" if maps.state == "varies" else maps.state
    ax.set_title(_plain(f"{maps.name}: {state}"))
    limits = float(np.min(means)), float(np.max(means))
    panels = {"active": maps.active, "inactive": maps.inactive, "balance": maps.balance}
    bars = _Bars(ax, [maps], layout.names) if layout.names else None
    for k, (title, values) in enumerate(panels.items()):
        panel = _panel(ax, k, 3, 1, title)
        if bars:
            bars.draw(panel, values, signed=k == 2, named=k == 0)
        else:
            _draw_image(panel, values, layout, None if k == 2 else limits)
    return ax


def draw_balance_maps(
    maps: FeatureMaps,
    *,
    ax: Axes | None = None,
    shape: Shape = None,
    feature_names: Iterable[object] | None = None,
) -> Axes:
    """Draw each class's balance map on its own scale: red supports it, and blue suppresses it.

    This is Figure 4 of the neural-ideals paper.

    Args:
        maps: The result of `nialg.feature_maps`.
        ax: The matplotlib axes to draw in. By default a new figure is made.
        shape: The shape in which to draw an input as an image. One number asks for bars.
        feature_names: A name for each value of an input, which is then drawn as bars. Default: a
            data frame's columns.

    Returns:
        The matplotlib axes.

    Raises:
        InputError: If `maps` is something else, or the shape or names do not fit an input.
        MissingExtraError: If the `plot` extra is not installed.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> from nialg import Network, feature_maps
        >>> network = Network([([[1, -1]], None), ([[1], [-1]], [-1, 0])])
        >>> maps = feature_maps(network, [[0, 1], [3, 0]])
        >>> ax = draw_balance_maps(maps, ax=Figure().subplots())
        >>> [panel.get_title() for panel in ax.child_axes]
        ['class 0', 'class 1']
    """
    expect(maps, FeatureMaps, "the result of feature_maps")
    layout = _layout(maps.of_classes[0], shape, feature_names)
    columns = min(len(maps.classes), max(5, math.isqrt(len(maps.classes))))
    rows = math.ceil(len(maps.classes) / columns)
    ax = axes_or_new(ax, (max(2 * columns, 7.5), 2.2 * rows + 0.6))
    ax.set_axis_off()
    ax.set_title("Balance maps: red supports, blue suppresses")
    bars = _Bars(ax, maps.of_classes, layout.names) if layout.names else None
    for k, each in enumerate(maps.of_classes):
        panel = _panel(ax, k, columns, rows, each.name)
        if bars:
            bars.draw(panel, each.balance, signed=True, named=k % columns == 0)
        else:
            _draw_image(panel, each.balance, layout, None)
    return ax


def draw_weights(network: AnyModel, *, ax: Axes | None = None, layers: Layers = None) -> Axes:
    """Draw the weights from the last hidden layer to the outputs, with positive ones in red.

    This is Figure 2b of the neural-ideals paper.

    Args:
        network: A Network, or a torch, ONNX or scikit-learn model that is a chain of dense layers.
        ax: The matplotlib axes to draw in. By default a new figure is made.
        layers: The layers in a word, which decide the neurons' names. Default: all hidden ones.

    Returns:
        The matplotlib axes.

    Raises:
        InputError: If `network` is no chain of dense layers, or lacks one of the layers.
        MissingExtraError: If the `plot` extra is not installed.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> from nialg import Network
        >>> network = Network([([[1, -1]], None), ([[1], [-1]], [-1, 0])])
        >>> draw_weights(network, ax=Figure().subplots()).get_xlabel()
        'neuron of layer 1'
    """
    chain = as_model(network).network()
    if chain is None:
        raise InputError("draw_weights needs a model that is a plain chain of dense layers")
    network = chain
    weights = network.layers[-1][0]
    last = len(network.activations)
    neurons = enumerate(neurons_of(network, layers=layers), 1)
    names = [f"x{number}" for number, neuron in neurons if neuron.layer == last]
    names = names or [f"unit {unit}" for unit in range(weights.shape[1])]
    ax = axes_or_new(ax, (8, 4.5))
    top = float(np.abs(weights).max()) or 1.0
    image = ax.imshow(weights, cmap=_SIGNED, vmin=-top, vmax=top, aspect="auto")
    _ticks(ax.xaxis, names, rotation=90 * (len(names) > 16))
    _ticks(ax.yaxis, network.classes[-len(weights) :])
    ax.set(xlabel=f"neuron of layer {last}", ylabel="class", title="Weights into the outputs")
    favour = "negative" if network.lowest_wins else "positive"
    ax.figure.colorbar(image, ax=ax, label=f"weight ({favour} supports the class)")
    return ax


def draw_stabilization(
    report: StabilizationReport | NetworkReport, *, ax: Axes | None = None
) -> Axes:
    """Plot distinct words against inputs seen, with a dot at the last new word.

    Args:
        report: From `verify.stabilization`, or from `verify.network` for a curve for each class.
        ax: The matplotlib axes to draw in. By default a new figure is made.

    Returns:
        The matplotlib axes.

    Raises:
        InputError: If `report` is of another kind.
        MissingExtraError: If the `plot` extra is not installed.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> from nialg import verify
        >>> report = verify.stabilization(["10", "01", "10"])
        >>> draw_stabilization(report, ax=Figure().subplots()).lines[0].get_ydata().tolist()
        [0, 1, 2, 2]
    """
    expect(report, (StabilizationReport, NetworkReport), "a stabilization or network report")
    if isinstance(report, NetworkReport):
        curves = dict(zip(map(str, report.classes), report.stabilization, strict=True))
    else:
        curves = {"words": report}
    ax = axes_or_new(ax, (6, 4))
    lines = [
        ax.plot(np.append(0, each.growth), marker="o", markevery=[each.index])[0]
        for each in curves.values()
    ]
    if 1 < len(curves) <= 20:
        ax.legend(lines, map(_plain, curves), title="class", ncols=1 + (len(curves) > 5))
    ax.set(xlabel="inputs seen", ylabel="distinct words", title="Stabilisation of the code")
    ax.locator_params(integer=True)
    return ax


def draw_overlap(table: Tradeoff | TradeoffRow, *, ax: Axes | None = None) -> Axes:
    """Draw the share of each class's test inputs that each class accepts.

    Args:
        table: One row of the result of `verify.tradeoff`. A whole table stands for its first row.
        ax: The matplotlib axes to draw in. By default a new figure is made.

    Returns:
        The matplotlib axes.

    Raises:
        InputError: If `table` is something else.
        MissingExtraError: If the `plot` extra is not installed.

    Examples:
        >>> from matplotlib.figure import Figure
        >>> from nialg import Network, capture, verify
        >>> network = Network([([[1, -1]], None), ([[1], [-1]], [-1, 0])])
        >>> table = verify.tradeoff(capture(network, [[0, 1], [3, 0]]))
        >>> draw_overlap(table, ax=Figure().subplots()).images[0].get_array().tolist()
        [[100.0, 0.0], [0.0, 100.0]]
    """
    expect(table, (Tradeoff, TradeoffRow), "the result of verify.tradeoff, or one of its rows")
    row = table.row() if isinstance(table, Tradeoff) else table
    counts = np.array(row.overlap)
    shares = 100 * counts / np.maximum(row.inputs_by_class, 1)[:, None]
    ax = axes_or_new(ax, (6, 5))
    image = ax.imshow(shares, cmap="Purples", vmin=0, vmax=100)
    if len(counts) <= _MOST_NUMBERED:
        for y, z in np.argwhere(counts):
            part = shares[y, z]
            text = "<1" if part < 1 else "100" if part == 100 else str(min(99, round(part)))
            colour = "white" if part > 60 else "black"
            ax.text(z, y, text, color=colour, fontsize="small", ha="center", va="center")
    _ticks(ax.xaxis, row.classes)
    _ticks(ax.yaxis, row.classes)
    title = f"Class overlap: {row.rule}, {row.neurons} neurons"
    ax.set(xlabel="accepted by class", ylabel="inputs of class", title=title)
    ax.figure.colorbar(image, ax=ax, label="% of the row's inputs")
    return ax


def _layout(maps: FeatureMap, shape: Shape, names: Iterable[object] | None) -> Layout:
    """Choose how to draw a map. A data frame's columns name its bars, unless they are pixels."""
    if names is None and shape is None and not shape_of_columns(maps.columns or ()):
        names = maps.columns
    mean = maps.inactive if maps.active is None else maps.active
    return choose_layout(() if mean is None else mean.shape, shape, names)


def _plain(text: object) -> str:
    """Escape a user's text, which matplotlib must not read as mathematics."""
    return str(text).replace("$", r"\$")


def _ticks(axis: Any, names: Sequence[object], **style: Any) -> None:
    step = -(-len(names) // _MOST_TICKS)
    axis.set_ticks(range(0, len(names), step), list(map(_plain, names[::step])), **style)


def _panel(ax: Axes, position: int, columns: int, rows: int, title: str) -> Axes:
    row, column = divmod(position, columns)
    corner = (column + 0.05) / columns, (rows - 1 - row + 0.02) / rows
    panel = ax.inset_axes((*corner, 0.9 / columns, 0.82 / rows))
    panel.set_title(_plain(title), fontsize="medium")
    return panel


def _draw_missing(ax: Axes, *, signed: bool) -> None:
    text = "undefined" if signed else "no input"
    ax.text(0.5, 0.5, text, ha="center", va="center", transform=ax.transAxes)
    ax.set(facecolor="0.95")


def _draw_image(
    ax: Axes, values: Floats | None, layout: Layout, limits: tuple[float, float] | None
) -> None:
    """Draw a mean input on the scale `limits` or, with no limits, a signed map."""
    ax.set(xticks=[], yticks=[], aspect="equal")
    if values is None:
        _draw_missing(ax, signed=limits is None)
        return
    values = layout.images(values[None])[0]
    values = values if limits and values.shape[2] == 3 else values.mean(axis=2)
    top = float(np.abs(values).max()) or 1.0
    low, high = limits or (-top, top)
    scaled = (values - low) / (high - low or 1)
    ax.imshow(scaled, cmap="gray_r" if limits else _SIGNED, vmin=0, vmax=1)


class _Bars:
    """The features that matter most to some maps of one table, on a scale without units."""

    def __init__(self, ax: Axes, maps: Sequence[FeatureMap], names: Sequence[str]) -> None:
        first = maps[0]
        sides = (first.active, first.rate), (first.inactive, 1 - first.rate)
        self._mean = np.ravel(sum(rate * mean for mean, rate in sides if mean is not None))
        # Only the maps of a table have deviations.
        deviation = np.ones(len(names)) if first.deviation is None else first.deviation.ravel()
        self._scale = np.where(deviation > 0, deviation, 1)
        balances = [np.abs(each.balance).ravel() for each in maps if each.balance is not None]
        sizes = np.max([np.zeros(len(names)), *balances], axis=0) / self._scale
        self._order = np.argsort(-sizes, kind="stable")[:_MOST_BARS]
        self._names = [names[k] for k in self._order]
        self._reach = float(sizes.max()) or 1.0
        caption = f"{len(self._order)} of {len(names):,} features"
        caption += "" if first.deviation is None else "; bars in standard deviations"
        ax.text(0.5, 0, caption, fontsize="small", ha="center", va="top", transform=ax.transAxes)

    def draw(self, ax: Axes, values: Floats | None, *, signed: bool, named: bool) -> None:
        """Draw a balance, or how far a mean input lies from that of all the inputs."""
        # The figures stand in a column to the right of the bars.
        ax.set(xlim=(-1.05 * self._reach, 2.3 * self._reach), xticks=[], yticks=[])
        ax.set_ylim(len(self._order) - 0.4, -0.6)
        if named:
            _ticks(ax.yaxis, self._names)
        if values is None:
            _draw_missing(ax, signed=signed)
            return
        values = values.ravel()
        lengths = ((values - (0 if signed else self._mean)) / self._scale)[self._order]
        colours = np.where(lengths > 0, _RED, BLUE) if signed else "0.55"
        ax.barh(range(len(lengths)), lengths, color=colours)
        ax.axvline(0, color="0.3", linewidth=0.8)
        for row, value in enumerate(values[self._order]):
            text = f"{value:+.3g}" if signed else f"{value:.4g}"
            ax.text(2.25 * self._reach, row, text, fontsize="small", ha="right", va="center")
