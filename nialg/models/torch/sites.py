"""Reading a torch module at its sites, by hooks that last for one pass."""

import inspect
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack, nullcontext, suppress
from functools import partial
from typing import Any

import numpy as np
import torch

from nialg.models.batches import arrays_of, each_array, length, padding_mask, rows_of
from nialg.models.protocol import INPUT, Feed, Head, Receive, Scores, Tap, no_head
from nialg.models.torch import kinds
from nialg.models.torch.head import HeadWatch
from nialg.models.torch.layout import ALONE, Layers, batch_axis, fewer, order_of_tokens
from nialg.models.torch.running import ModelError, Runner
from nialg.models.torch.trace import Operators, Trace
from nialg.networks.grading import HEAD

_RANDOM = (
    "the model is random even in eval mode, so an input's word would change from run to run; "
    "for F.dropout, pass training=self.training"
)
_PADDING = (
    "the model's values depend on the padding before an input's tokens: pad on the right "
    '(padding_side="right"), or pass the position_ids that it expects'
)
_SLACK = 0.01  # of a site's largest value: far above float32's rounding, and above TF32's
_Call = tuple[str, int, int]  # a site, which of its calls, and the number of axes of its values


class TorchSites:
    """Runs a module with hooks on some of its submodules.

    Attributes:
        skipped: Why the latest pass left a site out.
        refusal: Why the words would depend on more than their own inputs, if they would.
        checks_each_batch: Whether an input of each batch is run again, and not only of the first.
        head: The last dense layer, once a pass has been read at "@head".
    """

    def __init__(self, runner: Runner, trace: Trace) -> None:
        self._runner, self._trace = runner, trace
        self.skipped: dict[str, str] = {}
        self.refusal = ""
        self.checks_each_batch = False
        self.head: Head | None = None
        self._axes: dict[_Call, tuple[int, bool]] = {}  # as `Layers.channels` gives them
        self._batch_axes: dict[_Call, int | None] = {}  # where a second pass had to find them
        self._busy = False  # while a hook runs a pass of its own
        self._small: dict[_Call, torch.Tensor] = {}  # the values in that pass
        self._checked = False  # whether a batch of several inputs has been run again
        self._numbers_positions: bool | None = None  # settled by the first left padding

    def tap(self, feed: Feed, names: Collection[str], receive: Receive) -> list[Scores]:
        """Run a batch, and return whatever may be its class scores."""
        self.refusal = ""
        feed = self._with_positions(feed, names)
        checking = not self._checked or self.checks_each_batch
        row = _smallest(feed) if checking else 0
        kept: list[torch.Tensor] = []

        def keep(tap: Tap) -> None:
            if checking:
                kept.append(tap.values[row].clone())
            receive(tap)

        generator = torch.get_rng_state()
        scores = self._pass(feed, names, keep)
        if checking and not self.refusal and self._runner.device != torch.device("meta"):
            skipped = self.skipped
            kept += [each.values[row] for each in scores]
            drew = not torch.equal(generator, torch.get_rng_state())
            with suppress(ModelError):  # it may insist on the size of its batch
                self.refusal = self._dependence(feed, names, row, kept, drew)
            self.skipped = skipped
            self._checked |= length(feed) > 1 and not self.refusal
        return scores

    def trace_head(self, feed: Feed) -> None:
        """Find `head` by a pass of nialg's own. The user's hooks run, as they may change it."""
        self._pass(feed, {HEAD}, lambda _: None)

    def _dependence(
        self, feed: Feed, names: Collection[str], row: int, kept: list[torch.Tensor], drew: bool
    ) -> str:
        """Run one input again in other company, and say why its values change, if they do."""
        company = rows_of(feed, [row] * min(2, length(feed)))
        if drew and not all(map(_same, *(self._probe(company, names) for _ in range(2)))):
            return _RANDOM
        if length(feed) == 1 and not self._runner.mutes:
            return ""
        if _close(kept, self._probe(company, names)):
            return ""
        if not self._runner.mutes:
            return f"the model's answer for an input changes with the rest of its batch, {ALONE}"
        self._runner.mutes = False  # the user's hooks act, and do not only watch
        return self._dependence(feed, names, row, kept, drew)

    def _probe(self, feed: Feed, names: Collection[str]) -> list[torch.Tensor]:
        """Return the first input's values at the sites, and then its scores."""
        found: list[torch.Tensor] = []
        scores = self._pass(feed, names, lambda tap: found.append(tap.values[0].clone()), True)
        return found + [each.values[0] for each in scores]

    def _with_positions(self, feed: Feed, names: Collection[str]) -> Feed:
        """Add position_ids to a batch if its padding would otherwise move its tokens' positions."""
        named = self._runner.by_name(feed)
        mask = named.get("attention_mask")
        if mask is None or mask.ndim != 2:
            return feed
        real = torch.as_tensor(mask).cpu() != 0
        late = (real[:, 1:] & ~real[:, :-1]).any(1)  # a token follows padding
        counted = {"position_ids": (real.cumsum(1) - 1).clamp(min=0)} | named
        if self._numbers_positions is None and late.any():
            row = int((late * (~real).sum(1)).argmax())
            self._numbers_positions = not self._ignores_padding(feed, names, row, real[row])
            takes = "position_ids" in inspect.signature(self._runner.model.forward).parameters
            if self._numbers_positions and not (
                takes and self._ignores_padding(counted, names, row, real[row], feed)
            ):
                self._numbers_positions, self.refusal = None, _PADDING
        return counted if self._numbers_positions else feed

    def _ignores_padding(
        self, feed: Feed, names: Collection[str], row: int, real: torch.Tensor, bare: Feed = None
    ) -> bool:
        """Tell whether an input's tokens have the values that they have in `bare`, unpadded."""

        def unpadded(values: Any, axis: int) -> Any:
            has_positions = values.ndim > axis and values.shape[axis] == len(real)
            return values[(slice(None),) * axis + (real.numpy(),)] if has_positions else values

        padded = rows_of(feed, [row])
        alone = each_array(partial(unpadded, axis=1), rows_of(bare or feed, [row]))
        with suppress(ModelError):  # it may take only one length
            expected = self._probe(alone, names)
            return _close([unpadded(values, 0) for values in self._probe(padded, names)], expected)
        return True

    def _hook(self, stack: ExitStack, name: str, hook: Callable[[Any], None]) -> None:
        """Pass an activation's input, less its threshold, or another module's output to `hook`."""
        module = self._runner.modules[name.removesuffix(INPUT)]
        cut: float | None = None

        def before(_: Any, args: Any, named: Any) -> None:
            values = kinds.first_of([*args, *named.values()])
            hook(values - cut if cut else values)

        if isinstance(module, torch.jit.ScriptModule):
            self.skipped[name] = "it is a TorchScript module, which takes no hooks"
        elif name.endswith(INPUT):
            stack.enter_context(module.register_forward_pre_hook(before, with_kwargs=True))
        elif not kinds.is_activation(module):
            stack.enter_context(module.register_forward_hook(lambda *call: hook(call[2])))
        elif (cut := kinds.module_cut(module)) is None:
            self.skipped[name] = "it fires on both sides of 0: name the module before it"
        else:
            stack.enter_context(module.register_forward_pre_hook(before, with_kwargs=True))

    def _pass(
        self, feed: Feed, names: Collection[str], receive: Receive, probe: bool = False
    ) -> list[Scores]:
        modules, trace = self._runner.modules, self._trace
        count = length(feed)
        self.skipped, self._small = {}, {}
        layers = Layers(count)
        calls = Counter[tuple[str, bool]]()
        # A dense model's scores are read before a final squashing, whose saturation makes ties.
        squashed = trace.hidden and len(trace.thresholds) == len(trace.squashings) == 1
        logits_site = trace.sites(trace.squashings[0])[-1] if squashed else ""
        logits: list[torch.Tensor] = []

        def remember(name: str, result: Any) -> None:
            if not self._busy:
                layers.passed(name, modules[name], result)

        def deliver(name: str, result: Any) -> None:
            with watch.paused() if watch else nullcontext():
                pass_on(name, result)

        def pass_on(name: str, result: Any) -> None:
            calls[name, self._busy] += 1
            if name in trace.top_k:
                result = kinds.scattered(result, trace.top_k[name])
            if not torch.is_tensor(given := kinds.first_of(result)):
                self.skipped[name] = f"it gives a {type(given).__name__}, and no tensor"
                return
            sparse = name in trace.top_k or not (given.layout == torch.strided or given.is_nested)
            given = given.to_dense() if sparse else given
            call = name, calls[name, self._busy], given.ndim
            if self._busy:
                self._small[call] = torch.zeros(()) if given.is_nested else given.clone()
                return
            if logits_site in (name, f"{name}#{call[1]}"):
                logits.append(given.dequantize() if given.is_quantized else given.clone())
            if name not in names:
                return
            mask = padding_mask(named, decoder="decoder" in name.split("."))
            values, mask = self._batch_first(call, given, mask, prepared)
            operator = kinds.is_operator(name)
            if operator and values.shape[:1] != (count,):
                # It is passed on even so, as the calls of an operator are told by their number.
                values = values.reshape(1, -1).expand(count, -1)
            if not values.is_floating_point():
                self.skipped[name] = f"it holds {values.dtype}, and no real numbers"
            elif values.shape[:1] != (count,) or self._batch_axes.get(call, 0) is None:
                shape = tuple((values if given.is_nested else given).shape)
                self.skipped[name] = f"its shape {shape} has no row for each of {count} inputs"
            elif probe:
                receive(Tap(name, values, -1))
            else:
                module = modules.get(name.removesuffix(INPUT))
                if call not in self._axes:
                    own = 0 if module is None else kinds.channel_axis(module)
                    own = -1 if name in trace.top_k else own
                    turned = name in trace.turned
                    found = (own, False) if own else layers.channels(values.shape, given, turned)
                    self._axes[call] = found
                axis, guessed = self._axes[call]
                activation = module is None or kinds.is_activation(module)
                relu = name == "relu()" or isinstance(module, torch.nn.ReLU)
                receive(Tap(name, values, axis, activation, mask, guessed, relu, sparse=sparse))

        wanted = {*names, logits_site.partition("#")[0]} - {"", HEAD}
        operators = set(filter(kinds.is_operator, wanted))
        with self._runner.evaluating(
            probe=probe, operators=bool(operators) or HEAD in names
        ) as stack:
            prepared = self._runner.prepare(feed)
            named = self._runner.by_name(prepared)
            watch = HeadWatch(arrays_of(prepared)) if HEAD in names else None
            if not probe and not (
                self._checked and set(names) - {HEAD} <= {n for n, *_ in self._axes}
            ):
                for name, module in modules.items():
                    if kinds.channel_axis(module):
                        self._hook(stack, name, partial(remember, name))
            for name in wanted - operators:
                self._hook(stack, name, partial(deliver, name))
            with ExitStack() as modes:
                if watch:
                    modes.enter_context(watch.watching(modules))
                if operators:
                    modes.enter_context(Operators(operators, deliver))
                result = self._runner.call(prepared)
        self.refusal = self.refusal or layers.mixing
        candidates = kinds.scores_in(result, count)
        if watch:
            head, values = watch.head(candidates)
            if not probe:
                self._keep(head)
            receive(Tap(HEAD, values, 1, non_negative=head.non_negative))
        if logits and len(candidates) == 1:
            return [Scores(logits[0].reshape(count, -1))]
        return list(map(Scores, candidates, trace.thresholds + [0.0] * len(candidates)))

    def _keep(self, head: Head) -> None:
        """Keep a pass's head, which must be that of every other pass."""
        pairs: Iterable[Any] = zip(head, self.head or head, strict=True)
        if not all(np.array_equal(*pair) for pair in pairs):
            raise no_head("its scores come from one layer on one batch, and another on the next")
        self.head = head

    def _batch_first(
        self, call: _Call, values: torch.Tensor, mask: torch.Tensor | None, feed: Feed
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        """Return a site's values as a plain tensor with the batch on axis 0, and its mask."""
        count = length(feed)
        if values.is_nested:  # as nn.TransformerEncoder makes of a padded batch
            lengths = torch.tensor([len(row) for row in values.unbind()])
            longest = max(int(lengths.max()), 0 if mask is None else mask.shape[-1])
            padded = torch.nested.to_padded_tensor(values, 0, (count, longest, values.size(-1)))
            return padded, torch.arange(longest) < lengths[:, None]
        values = values.dequantize() if values.is_quantized else values
        tokens = arrays_of(feed)[0]
        flat = values.ndim == tokens.ndim == 2 and count != len(values) == tokens.numel()
        flat = flat and not tokens.is_floating_point()  # the tokens were laid end to end
        second = values.ndim > 2 and values.shape[1] == count  # recurrent layers put time first
        # A table with a row for each position looks like a batch of as many inputs.
        table = values.shape[:1] == (count,) and count in tokens.shape[1:]
        if (flat or second or table) and count > 1 and call not in self._batch_axes:
            find = order_of_tokens if flat else batch_axis
            small = self._on_fewer(feed).get(call)
            self._batch_axes[call] = 0 if small is None else find(values, small, count)
        axis = self._batch_axes.get(call, values.ndim == 3 and count == 1 < len(values))
        if flat:
            values = torch.unflatten(values, 0, (-1, count) if axis else (count, -1))
        return (values.transpose(0, 1) if axis and (flat or second) else values), mask

    def _on_fewer(self, feed: Feed) -> dict[_Call, torch.Tensor]:
        """Return the sites' values on the first inputs of a batch, in the middle of its pass."""
        if not self._small:
            self._busy = True
            try:
                self._runner.call(
                    each_array(torch.clone, rows_of(feed, slice(fewer(length(feed)))))
                )
            finally:
                self._busy = False
        return self._small


def _smallest(feed: Feed) -> int:
    """Return the input of which a test on the whole batch, as x.max() > 1, is least likely true."""
    first = arrays_of(feed)[0]
    rows = first.reshape(len(first), -1)
    return int((rows.amax(1) if torch.is_tensor(rows) else rows.max(1, initial=0)).argmin())


def _same(one: torch.Tensor, other: torch.Tensor) -> bool:
    return one.shape == other.shape and torch.allclose(one, other, 0, 0, equal_nan=True)


def _close(ours: list[torch.Tensor], theirs: list[torch.Tensor]) -> bool:
    """Tell whether two passes gave one input the same values, but for rounding."""
    size = 0.0
    for one, other in zip(ours, theirs, strict=False):
        if one.shape != other.shape or not one.numel() or not one.is_floating_point():
            continue
        slack = max(_SLACK, torch.finfo(one.dtype).eps ** 0.5)
        one, other = one.nan_to_num(0, 0, 0), other.nan_to_num(0, 0, 0)
        size = max(float(one.abs().max()), float(other.abs().max()), _SLACK * size)
        if float((one - other).abs().max()) > slack * size:
            return False
        if not torch.equal(one.sign(), other.sign()):
            break  # where rounding changes a sign, a step activation changes all that follows
    return True
