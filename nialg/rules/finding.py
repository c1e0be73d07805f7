"""Finding the rules of every class."""

from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np

from nialg import limits
from nialg.codes.words import pack, whole_number
from nialg.errors import InputError
from nialg.networks.capture import Capture
from nialg.rules.counting import WordSets, sides_of
from nialg.rules.growing import covering_rules, short_rules
from nialg.rules.intervals import Grid
from nialg.rules.origin import Origin
from nialg.rules.rules import Rule, Rules, check_capture, ranked


def find_rules(
    train: Capture,
    *,
    max_rules: int | None = None,
    max_length: int | None = None,
    precision: float = 1.0,
    held_out: Capture | None = None,
    by: str = "predicted",
    timeout: float | None = None,
    progress: Callable[[int], object] | None = None,
) -> Rules:
    """Find rules of the form "these neurons fire and those are silent, so the class is y".

    By default no rule has an exception among the training inputs, and together the rules match
    every training word that belongs to one class only. On graded words, a rule puts neurons in
    intervals. The rules are only observed: `prove_rules` finds rules that are proved.

    Args:
        train: The capture to learn from. `Capture.from_words` makes one from your own bits.
        max_rules: The most rules to find for each class, for a list that a person can read.
            These rules are also shorter.
        max_length: The most literals in a rule, where an interval with two ends counts as two.
            Words for which no such rule is found stay unmatched.
        precision: The least share of a rule's matching training inputs that must have its class.
        held_out: A capture of other inputs, on which to measure the rules. It changes no rule.
        by: Whether a rule gives the "predicted" class or the "label".
        timeout: The seconds allowed, or None for no limit.
        progress: A function that is called with 1 as each class is finished.

    Returns:
        The rules of each class in turn, by decreasing support.

    Raises:
        InputError: A capture is empty, the two were made in different ways, or an option is
            invalid.
        UndecidedError: The time ran out.

    Examples:
        >>> from nialg import Network, capture
        >>> xor = Network([([[1, 1], [1, 1]], [-1, -2]), ([[1, -2]], [-1])], activation="step")
        >>> for rule in find_rules(capture(xor, [[0, 0], [0, 1], [1, 0], [1, 1]])):
        ...     print(rule.in_words())
        if x1 is silent, the class is 0
        if x2 fires, the class is 0
        if x1 fires and x2 is silent, the class is 1

    References:
        Fuernkranz, Separate-and-conquer rule learning, Artificial Intelligence Review 13 (1999).
    """
    if not isinstance(train, Capture) or not len(train):
        raise InputError(
            "rules are learnt from a capture of at least one input: make one with nialg.capture, "
            "or from your own bits and classes with nialg.Capture.from_words"
        )
    most = None if max_rules is None else whole_number(max_rules, "max_rules", 1)
    longest = None if max_length is None else whole_number(max_length, "max_length", 1)
    if not (isinstance(precision, int | float | np.floating) and 0 < precision <= 1):
        raise InputError(f"precision must be above 0 and at most 1, not {precision!r}")
    if (by := train.grouping(by)) == "all":
        raise InputError("rules give a class, and these inputs have none: give their labels")
    origin, packed, classes = Origin.of(train), train.packed, train.class_of(by)
    if held_out is not None:
        check_capture(held_out, origin, train.classes, by)  # before the long work
    is_cover = most is None and longest is None
    search = covering_rules if is_cover else partial(short_rules, longest=longest)
    grid = Grid.of(origin)
    with limits.time_limit(timeout):
        # Similar words of one class lie together, so that most limbs of a rule's sets are empty.
        order = np.lexsort([*packed.T, classes])
        sets, classes = WordSets(train[order]), classes[order]
        word = np.unique(packed.view(f"V{packed[0].nbytes}")[order, 0], return_inverse=True)[1]
        repeats, rules = np.bincount(word), []
        for y in train.classes:
            own = classes == y
            # A word that other classes share too often can be matched by no precise rule.
            wanted = own & (np.bincount(word, own) / repeats >= precision)[word]
            products = search(sets, pack(np.array([wanted, own, ~own])), precision)
            for product in islice(products, most):
                # Of several thresholds on one side of a neuron, the tightest says it all.
                on, off = grid.bits(grid.of_rule(*sides_of(product)))
                rules.append(Rule(on, off, y, origin))
            if progress:
                progress(1)
        return ranked(rules, train, by, held_out)
