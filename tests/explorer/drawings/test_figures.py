import io

import numpy as np
import pytest
from matplotlib.figure import Figure

from nialg import InputError, Network, capture, explorer, verify
from nialg.analysis.features import feature_maps
from nialg.verify.sample.tradeoff import tradeoff

GENERATOR = np.random.default_rng(3)
NETWORK = Network(
    [(GENERATOR.normal(size=(4, 12)), [0, 0, 0, -99]), (GENERATOR.normal(size=(3, 4)), None)],
    classes=["$\\nocommand$", "_b", "c"],
)
INPUTS = GENERATOR.normal(size=(80, 12))
MAPS, SEEN = feature_maps(NETWORK, INPUTS), capture(NETWORK, INPUTS)


def drawn(draw, *arguments, **options):
    ax = Figure().subplots()
    assert draw(*arguments, ax=ax, **options) is ax
    ax.figure.savefig(io.BytesIO(), dpi=20)
    return ax


def test_images_are_red_where_the_balance_is_positive():
    ax = drawn(explorer.draw_balance_maps, MAPS, shape=(3, 4))
    for panel, maps in zip(ax.child_axes, MAPS.of_classes, strict=True):
        (image,) = panel.images
        red, _, blue, _ = np.moveaxis(image.to_rgba(image.get_array()), -1, 0)
        clear = np.abs(maps.balance) > np.abs(maps.balance).max() / 10
        assert np.array_equal((red > blue).ravel()[clear], maps.balance[clear] > 0)


def test_colour_images_put_their_channels_last():
    maps = MAPS.of_neuron(1)
    shown = drawn(explorer.draw_features, maps, shape=(3, 2, 2)).child_axes[0].images[0].get_array()
    expected = maps.active.reshape(3, 2, 2).transpose(1, 2, 0)
    assert np.array_equal(np.argsort(shown, axis=None), np.argsort(expected, axis=None))


def test_a_table_is_ranked_by_standard_deviations_whatever_its_units():
    units = 10.0 ** np.arange(-5, 7)
    (weights, biases), last = NETWORK.layers
    maps = feature_maps(Network([(weights / units, biases), last]), INPUTS * units).of_neuron(1)
    names = list("abcdefghijkl")
    active, _, balance = drawn(explorer.draw_features, maps, feature_names=names).child_axes
    fires = SEEN.words[:, 0]
    effects = (INPUTS[fires].mean(axis=0) - INPUTS[~fires].mean(axis=0)) / INPUTS.std(axis=0)
    order = np.argsort(-abs(effects))
    assert [label.get_text() for label in active.get_yticklabels()] == [names[k] for k in order]
    assert [bar.get_width() for bar in balance.patches] == pytest.approx(effects[order])
    figures = [float(text.get_text()) for text in active.texts]
    assert figures == pytest.approx((INPUTS * units)[fires].mean(axis=0)[order], rel=1e-3)


def test_a_data_frame_names_its_bars():
    from pandas import DataFrame

    maps = feature_maps(NETWORK, DataFrame(INPUTS, columns=list("abcdefghijkl")))
    for draw, argument in (
        (explorer.draw_features, maps.of_neuron(1)),
        (explorer.draw_balance_maps, maps),
    ):
        labels = drawn(draw, argument).child_axes[0].get_yticklabels()
        assert sorted(label.get_text() for label in labels) == list("abcdefghijkl")


@pytest.mark.parametrize("shape", [None, (3, 4)])
def test_a_dead_neuron_is_labelled(shape):
    ax = drawn(explorer.draw_features, MAPS.of_neuron(4), shape=shape)
    assert ax.get_title() == "x4: dead"
    texts = [[text.get_text() for text in panel.texts] for panel in ax.child_axes]
    assert texts[::2] == [["no input"], ["undefined"]]


def test_weights():
    ax = drawn(explorer.draw_weights, NETWORK, layers=(0, 1))
    assert np.array_equal(ax.images[0].get_array(), NETWORK.layers[-1][0])
    assert sum(ax.images[0].get_clim()) == 0
    assert [label.get_text() for label in ax.get_xticklabels()] == ["x13", "x14", "x15", "x16"]


def test_the_weights_of_a_torch_module():
    from torch import nn

    ax = drawn(explorer.draw_weights, NETWORK.to_torch())
    np.testing.assert_allclose(ax.images[0].get_array(), NETWORK.layers[-1][0], rtol=1e-6)
    with pytest.raises(InputError, match="chain of dense layers"):
        explorer.draw_weights(nn.Sequential(nn.Conv2d(1, 1, 1), nn.ReLU()))


def test_stabilization():
    (line,) = drawn(explorer.draw_stabilization, verify.stabilization(["10", "01", "10"])).lines
    assert (line.get_ydata().tolist(), line.get_markevery()) == ([0, 1, 2, 2], [2])
    ax = drawn(explorer.draw_stabilization, verify.network(SEEN))
    assert [line.get_ydata()[-1] for line in ax.lines] == [len(SEEN.code(y)) for y in SEEN.classes]


def test_overlap():
    expected = [
        [100 * SEEN.code(z).contains(SEEN.words[SEEN.predicted == y]).mean() for z in SEEN.classes]
        for y in SEEN.classes
    ]
    ax = drawn(explorer.draw_overlap, tradeoff(SEEN))
    np.testing.assert_allclose(ax.images[0].get_array(), expected)


def test_a_figure_is_made_when_there_is_no_ax():
    from matplotlib import pyplot

    ax = explorer.draw_weights(NETWORK)
    assert pyplot.fignum_exists(ax.figure.number)
    pyplot.close(ax.figure)


@pytest.mark.parametrize(
    "name", ["features", "balance_maps", "weights", "stabilization", "overlap"]
)
def test_the_wrong_object_is_refused(name):
    with pytest.raises(InputError, match="not Capture"):
        getattr(explorer, f"draw_{name}")(SEEN)
