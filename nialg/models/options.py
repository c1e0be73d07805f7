"""How a model's words are to be read: the options of `capture`, checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from nialg import limits
from nialg.codes.words import whole_number
from nialg.errors import InputError
from nialg.models.pooling import POOLS
from nialg.models.sites import At
from nialg.networks.capture import Capture
from nialg.networks.classes import Label
from nialg.networks.grading import HEAD, Thresholds
from nialg.networks.neurons import Layers


class Described(Protocol):
    """What says how some words were read: a Capture, or the Origin of rules."""

    @property
    def layers(self) -> tuple[int, ...]: ...


class Derived(Protocol):
    """What was found from words, such as Rules."""

    @property
    def origin(self) -> Described: ...


@dataclass(frozen=True)
class Options:
    """The options of `capture`, which explains them."""

    at: At = None
    pool: str = "max"
    axis: int | None = None
    skip_tokens: Iterable[int] = ()
    layers: Layers = None
    strict: bool = False
    levels: int | None = None
    like: Any = None
    classes: Iterable[Label] | None = None
    batch_size: int | None = None
    columns: Sequence[str] | None = None  # a table's names, for inputs that have lost them

    @property
    def thresholds(self) -> Thresholds | None:
        """The thresholds that `like` gives."""
        return getattr(self.like, "thresholds", None)

    @property
    def graded(self) -> bool:
        """Whether the words are graded."""
        return self.levels is not None or self.thresholds is not None

    def checked(self) -> "Options":
        """Return the same options with `like` spelt out, and iterators made into tuples."""
        pool = self.pool
        if not isinstance(pool, str) or pool not in POOLS:
            raise InputError(f"pool must be one of {', '.join(POOLS)}, not {pool!r:.40}")
        axis = self.axis
        if axis is not None and (isinstance(axis, bool) or not isinstance(axis, int | np.integer)):
            raise InputError(f"axis must be a whole number, such as 1 or -1, not {axis!r:.40}")
        tokens = self.skip_tokens if isinstance(self.skip_tokens, Iterable) else [self.skip_tokens]
        size = self.batch_size
        options = replace(
            self,
            axis=None if axis is None else int(axis),
            skip_tokens=tuple(sorted({whole_number(t, "an id in skip_tokens") for t in tokens})),
            layers=kept_choices(self.layers),
            strict=bool(self.strict),
            levels=None if self.levels is None else whole_number(self.levels, "levels", 1),
            classes=kept_choices(self.classes),
            batch_size=None if size is None else whole_number(size, "batch_size", 1),
        )
        limits.enforce("MAX_NEURONS", options.levels or 0, "levels", "choose fewer (--levels)")
        return options if self.like is None else options._as_like()

    def _as_like(self) -> "Options":
        like = getattr(self.like, "origin", self.like)
        if not all(hasattr(like, name) for name in ("layers", "sites", "strict")):
            raise InputError(f"like must be a Capture, Rules or their origin, not {like!r:.60}")
        for name in ("at", "pool", "skip_tokens", "layers", "strict", "levels"):
            if getattr(self, name) != getattr(Options, name):
                raise InputError(f"like= says how the words are read, so leave out {name}=")
        options = replace(
            self,
            like=like,
            at=like.sites,
            pool=like.pool or "max",
            skip_tokens=getattr(like, "skip_tokens", ()),
            layers=None if like.sites else like.layers,
            strict=like.strict,
        )
        if isinstance(like, Capture):
            classes = () if like.predicted is None else like.classes
            options = replace(options, axis=like._axis if self.axis is None else self.axis)
        elif getattr(self.like, "by", None) == "predicted" and like.sites == (HEAD,):
            classes = self.like.classes  # at other sites, they may be labels that stood in
        else:
            return options
        return replace(options, classes=classes if self.classes is None else self.classes)


def kept_choices(values: Any) -> Any:
    """Turn several choices into a tuple, since an iterator could be read just once."""
    return tuple(values) if isinstance(values, Iterable) and not isinstance(values, str) else values
