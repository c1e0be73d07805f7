"""Finding the minimal pseudo-monomials that few words break.

These are the minimal infrequent itemsets of data mining. The search adds literals in the order of
their neurons, depth first, and extends a product only while it is common, which means that more
words break it than the exceptions allow.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from nialg import limits
from nialg.algebra.canonical.search import degree_bound
from nialg.analysis import chance
from nialg.analysis.evidence import Evidence, Products
from nialg.codes.words import Bits, Packed, Words, whole_number
from nialg.errors import InputError
from nialg.networks import grading
from nialg.networks.capture import Capture
from nialg.rules.counting import Counts, Factors, WordSets
from nialg.rules.origin import Origin
from nialg.rules.phrases import counted

_BATCH = 128  # products extended at once


def find_relations(
    words: Capture | Words,
    *,
    max_degree: int | None = 2,
    exceptions: int = 0,
    held_out: Capture | Words | None = None,
    timeout: float | None = None,
    progress: Callable[[int], object] | None = None,
) -> Evidence:
    """Find the relations that nearly all words satisfy, with the evidence for each.

    A relation is a pseudo-monomial that is 1 on at most `exceptions` words, and none of whose
    divisors is. With no exceptions, the relations are the canonical form of the words' code.

    In graded words a neuron's bits imply each other. So a relation within one neuron is left out,
    and so is one that follows from the same relation with a wider interval.

    Most such relations hold by chance, because their neurons rarely fire. Call `significant` on
    the result to keep those that chance does not explain. A capture with pool="each" gets no
    p-values, because the positions of one input are not independent.

    Args:
        words: A capture, or words in any form that `Code` accepts. Repeated words count.
        max_degree: The highest degree to look for, or None for all.
        exceptions: How many words may break a relation.
        held_out: Other words, on which to count how often each relation is broken.
        timeout: The seconds allowed, or None for no limit.
        progress: A function that is called with the number of products just extended.

    Returns:
        A table of the relations, with the strongest evidence first.

    Raises:
        InputError: There are no more words than exceptions, the held-out words were captured in
            another way, or an option is invalid.
        LimitError: There are more than `limits.MAX_RELATIONS` relations.
        UndecidedError: The time ran out.

    Examples:
        >>> found = find_relations(["100", "010", "000"] * 30 + ["110", "001"], exceptions=1)
        >>> found.relations, found.breaks.tolist(), found.significant().relations
        ([x1*x2, x3], [1, 1], [x1*x2])

    References:
        Haglin and Manning, On minimal infrequent itemset mining (2007).
    """
    allowed = whole_number(exceptions, "exceptions")
    with limits.time_limit(timeout):
        sets = WordSets(words)
        if sets.words <= allowed:
            raise InputError(
                f"every relation would hold with {counted(allowed, 'exception')} among "
                f"{counted(sets.words, 'word')}: there must be more words than exceptions"
            )
        origin = Origin.of(words) if isinstance(words, Capture) else Origin((1,), (sets.neurons,))
        # Plain words do not say how they were captured, so only their length can be compared.
        if isinstance(words, Capture) and isinstance(held_out, Capture):
            origin.check(Origin.of(held_out))
        others = None if held_out is None else WordSets(held_out, sets.neurons)
        thresholds = words.thresholds if isinstance(words, Capture) else None
        top = degree_bound(origin.ring, max_degree)
        products, breaks = _minimal_rare(
            sets, top, allowed, progress or (lambda _: None), thresholds
        )
        expected, log_p = np.empty(len(products)), np.empty(len(products))
        degrees = (products >= 0).sum(axis=1)
        for degree in np.unique(degrees).tolist():
            rows = degrees == degree
            expected[rows], log_p[rows] = chance.judge(sets, products[rows, :degree], breaks[rows])
        order = np.lexsort([*products.T[::-1], degrees, log_p])
        if origin.pool == "each":  # the positions of one input are no independent draws
            log_p[:] = np.nan
        return Evidence(
            relations=Products(origin.ring, products[order]),
            breaks=breaks[order],
            expected=expected[order],
            log_p_values=log_p[order],
            held_out_breaks=None if others is None else others.count(products[order]),
            inputs=sets.words,
            held_out_inputs=None if others is None else others.words,
            max_degree=top,
            exceptions=allowed,
            origin=origin if isinstance(words, Capture) else None,
        )


def _minimal_rare(
    sets: WordSets,
    top: int,
    allowed: int,
    progress: Callable[[int], object],
    thresholds: grading.Thresholds | None,
) -> tuple[Factors, Counts]:
    """Return the relations up to degree `top`, padded to one length, and their breaks."""

    def extend(
        products: Factors, matching: Packed, options: Bits
    ) -> Iterator[tuple[Factors, Counts]]:
        # options[p] marks the literals that may follow product p; the table may start part way.
        limits.checkpoint()
        first = sets.neurons - options.shape[1] // 2
        counts = sets.split(matching, first)
        counts, sizes = counts[:, :-1], counts[:, -1:]
        progress(len(products))

        rows, last = np.nonzero(options & (counts <= allowed))
        rare, breaks = np.column_stack([products[rows], last + 2 * first]), counts[rows, last]
        # Without either of its last two literals, each product is known to be common.
        for position in range(rare.shape[1] - 2):
            minimal = sets.count(np.delete(rare, position, axis=1)) > allowed
            rare, breaks = rare[minimal], breaks[minimal]
        yield rare, breaks

        if rare.shape[1] < top:
            # A literal that drops no word is in no minimal product with these.
            options = options & (counts > allowed) & (counts < sizes)
            last, rows = np.nonzero(options.T)
            for start in range(0, len(rows), _BATCH):
                row, literal = rows[start : start + _BATCH], last[start : start + _BATCH]
                later = options[row] & (np.arange(options.shape[1]) > (literal | 1)[:, None])
                if (going := later.any(axis=1)).any():
                    row, literal, skipped = row[going], literal[going], literal[0] | 1
                    yield from extend(
                        np.column_stack([products[row], literal + 2 * first]),
                        matching[row] & sets.literals[literal + 2 * first],
                        later[going, skipped + 1 :],
                    )

    found, total = [(np.zeros((0, 1), np.intp), np.zeros(0, np.int64))], 0
    owners = None if thresholds is None else grading.owners(thresholds)
    root = np.zeros((1, 0), np.intp), sets.literals[-1:], np.ones((1, 2 * sets.neurons), bool)
    for rare, breaks in extend(*root) if top else ():
        if owners is not None:
            kept = _says_more_than_the_order(rare, owners, sets, allowed)
            rare, breaks = rare[kept], breaks[kept]
        if len(rare):
            found.append((rare, breaks))
            total += len(rare)
            advice = "lower max_degree or exceptions, or use fewer neurons"
            limits.enforce("MAX_RELATIONS", total, "relations", advice)
    width = max(rare.shape[1] for rare, _ in found)
    padded = [np.pad(r, [(0, 0), (0, width - r.shape[1])], constant_values=-1) for r, _ in found]
    return np.vstack(padded), np.concatenate([breaks for _, breaks in found])


def _says_more_than_the_order(
    rare: Factors, owners: NDArray[np.intp], sets: WordSets, allowed: int
) -> Bits:
    """Mark the relations of graded words that the order of a neuron's thresholds does not imply.

    `owners` gives the neuron of each bit.
    """
    neurons = owners[rare >> 1]
    kept: Bits = (neurons != neurons[:, :1]).any(axis=1) | (rare.shape[1] == 1)
    padded = np.append(owners, -1)  # so that the bits beyond both ends have no neuron
    for position in range(rare.shape[1]):
        # A lower bound loosens to the threshold before, and an upper bound to the next.
        looser = rare.copy()
        looser[:, position] += np.where(rare[:, position] & 1, 2, -2)
        rows = kept & (padded[looser[:, position] >> 1] == neurons[:, position])
        kept[rows] = sets.count(looser[rows]) > allowed
    return kept
