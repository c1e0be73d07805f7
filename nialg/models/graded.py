"""From the values that a batch gave to its graded words."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from nialg import limits
from nialg.arrays import check_columns
from nialg.codes.words import pack
from nialg.errors import InputError
from nialg.models.batches import Batch
from nialg.models.levels import choose_thresholds
from nialg.models.options import Options
from nialg.models.site_reader import Reading
from nialg.networks import grading
from nialg.networks.capture import Capture
from nialg.networks.neurons import Neuron, neuron_names


def graded(readings: Iterator[Reading], options: Options) -> Iterator[tuple[Batch, Capture]]:
    """Yield each batch with its graded words. Choosing thresholds waits for the last batch."""
    thresholds = options.thresholds
    if thresholds is None:
        held = _held(readings)
        thresholds = _chosen(held, options)
        readings = iter(held)
    first = next(readings)
    grader = _Grader(first, thresholds, options)
    for reading in chain([first], readings):
        limits.checkpoint()
        yield reading.batch, grader.capture(reading)


def _held(readings: Iterable[Reading]) -> list[Reading]:
    """Keep every batch's values. Only a Network's signals keep its inputs as well."""
    held = []
    memory = 0
    for reading in readings:
        memory += sum(layer.values.nbytes for layer in reading.layers)
        if reading.batch.total is None:  # a loader's inputs are in memory for our sake alone
            memory += max(
                layer.signal.inputs.nbytes if layer.signal else 0 for layer in reading.layers
            )
        advice = "choose the thresholds on fewer inputs, and capture the rest with like="
        limits.enforce("MAX_MEMORY_BYTES", 2 * memory, "bytes of values to grade", advice)
        held.append(reading._replace(batch=reading.batch._replace(inputs=None)))
    return held


def _chosen(readings: list[Reading], options: Options) -> grading.Thresholds:
    thresholds: grading.Thresholds = ()
    for layers in zip(*(reading.layers for reading in readings), strict=True):
        values = np.concatenate([layer.values for layer in layers])
        thresholds += choose_thresholds(values, options.levels or 1, layers[0].role, options.strict)
    return thresholds


class _Grader:
    """Compares the values of each batch with one set of thresholds."""

    def __init__(self, first: Reading, thresholds: grading.Thresholds, options: Options) -> None:
        own_names = [name for layer in first.layers for name in layer.names]
        if len(own_names) != len(thresholds):
            raise InputError(
                f"like= has thresholds for {len(thresholds):,} neurons, but this model has "
                f"{len(own_names):,} there"
            )
        if options.like is not None and first.layers[0].role == "input":
            inputs = first.layers[0].names
            theirs = grading.own_names(options.like.names, thresholds)[: len(inputs)]
            if str(Neuron(0, 0)) not in (inputs[0], theirs[0]):  # so both have names of their own
                check_columns(theirs, inputs, "like=")
            own_names[: len(inputs)] = theirs
        self._thresholds = thresholds
        self._strict = options.strict
        rest = iter(thresholds)
        by_layer = [tuple(islice(rest, len(layer.names))) for layer in first.layers]
        self._bits = [(grading.owners(own), grading.flat(own)) for own in by_layer]
        self._widths = tuple(len(cuts) for _, cuts in self._bits)
        advice = "choose fewer levels (--levels), layers or sites"
        limits.enforce("MAX_NEURONS", sum(self._widths), "bits in a graded word", advice)
        names = grading.bit_names(own_names, thresholds, strict=options.strict)
        self._names = neuron_names(names, len(names))

    def capture(self, reading: Reading) -> Capture:
        """Return a batch's capture, with graded words in place of its on/off words."""
        near = reading.near
        bits = []
        ties = []
        for layer, (owners, cuts) in zip(reading.layers, self._bits, strict=True):
            # A difference of two floats has the right sign, and is 0 only if they are equal.
            gaps = layer.values[:, owners] - cuts
            if layer.signal:
                layer.signal.settle(gaps, owners, cuts)
            bits.append(gaps > 0 if self._strict else gaps >= 0)
            ties.append(np.count_nonzero(gaps == 0, axis=1))
            if near is not None and layer.tolerance:
                sizes = np.abs(np.nan_to_num(layer.values, posinf=0, neginf=0))
                reach = layer.tolerance * sizes.max(axis=1, keepdims=True)
                # A value of exactly 0 is a silent ReLU, and no accident of rounding.
                near = near | ((np.abs(gaps) < reach) & (sizes > 0)[:, owners]).any(axis=1)
        return replace(
            reading.seen,
            _widths=self._widths,
            _packed=pack(np.hstack(bits)),
            _ties=np.array(ties, np.min_scalar_type(max(self._widths))).T,
            _near_ties=near,
            names=self._names,
            thresholds=self._thresholds,
        )
