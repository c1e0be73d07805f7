"""scikit-learn's MLPClassifier as a Network, alone or behind the other steps of a Pipeline."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nialg.errors import InputError
from nialg.models.chain import Chain
from nialg.models.network_model import NetworkModel
from nialg.models.protocol import Feed, Head, Receive, Scores, no_head, rounded_head
from nialg.models.scikit.pipeline import Table, steps_of
from nialg.networks.activations import Activation
from nialg.networks.grading import HEAD
from nialg.networks.network import Network
from nialg.networks.values import digest

_SCALERS = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")
_FOLDED = (
    "folding the Pipeline's scaler into the first layer rounds its weights: "
    "pass nialg.load_network(pipeline), and the verdict is about that network"
)


def is_sklearn(model: object) -> bool:
    """Tell whether this is an MLP or a Pipeline, without importing scikit-learn."""
    return hasattr(model, "hidden_layer_sizes") or hasattr(model, "named_steps")


class ScikitModel(NetworkModel):
    """A fitted MLPClassifier behind some `steps`, whose outputs are logits.

    If the steps are all scalers, they are folded into the first layer. Otherwise they are run.
    """

    def __init__(self, steps: list[Any], classifier: Any) -> None:
        self._classifier = classifier
        self._steps = [] if all(map(_folds, steps)) else steps
        scalers = [] if self._steps else steps
        network = _network(scalers, classifier)
        if not self._steps:
            columns = getattr([*steps, classifier][0], "feature_names_in_", None)
            network = network.replace(input_names=columns)
        super().__init__(network, _FOLDED if scalers else "")

    def accept(self, inputs: Any) -> Any:
        if not self._steps or isinstance(inputs, Table):
            return inputs
        if not (hasattr(inputs, "shape") or isinstance(inputs, list | tuple)):
            raise InputError("this Pipeline needs its inputs as one table, array or list")
        return Table(inputs, self._steps)

    def tap(self, feed: Feed, names: Collection[str], receive: Receive, start: int) -> list[Scores]:
        if HEAD in names:
            self.head()
        return super().tap(self.accept(feed), names, receive, start)

    def head(self, feed: Feed | None = None) -> Head:
        head = super().head()
        own = self._classifier.coefs_[-1]
        same_bias = np.array_equal(head.bias, self._classifier.intercepts_[-1])
        if not (same_bias and np.array_equal(head.weights, own.T)):
            raise no_head("no activation comes before its last layer")
        roundoff = float(np.finfo(own.dtype).eps) / 2
        squashing = "softmax" if len(head.bias) > 1 else "sigmoid"
        rounded = rounded_head(head.weights, head.bias, roundoff=roundoff, squashing=squashing)
        return head._replace(roundoff=rounded.roundoff, resolution=rounded.resolution)

    def fingerprint(self) -> str:
        kinds = [type(step).__name__ for step in self._steps]
        return digest((super().fingerprint(), kinds), ()) if kinds else super().fingerprint()

    def network(self, *, exact: bool = False) -> Network | None:
        if self._steps and exact:
            step = next(step for step in self._steps if not _folds(step))
            clips = " with clip=True" if getattr(step, "clip", False) else ""
            raise InputError(
                f"the Pipeline's {type(step).__name__}{clips} cannot be folded into the network, "
                f"as only {', '.join(_SCALERS)} can. Pass pipeline[-1] as the model, whose inputs "
                "are pipeline[:-1].transform(X)"
            )
        return None if self._steps else super().network(exact=exact)

    def _inputs(self, feed: Feed) -> NDArray[Any]:
        return super()._inputs(feed.transformed() if isinstance(feed, Table) else feed)


def from_sklearn(model: Any) -> ScikitModel:
    """Put a fitted classifier, or a Pipeline that ends in one, behind the protocol."""
    *steps, classifier = steps_of(model) or [None]
    kind = type(classifier).__name__
    if not hasattr(classifier, "hidden_layer_sizes") or not hasattr(classifier, "predict_proba"):
        raise InputError(f"expected an MLPClassifier, not {kind}")
    if not hasattr(classifier, "coefs_"):
        raise InputError(f"this {kind} is not fitted yet: call its fit method first")
    if classifier.n_outputs_ > 1 and classifier.out_activation_ != "softmax":
        raise InputError(f"this {kind} is multi-label; nialg needs one class for each input")
    return ScikitModel(steps, classifier)


def _network(scalers: list[Any], classifier: Any) -> Network:
    name = "sigmoid" if classifier.activation == "logistic" else classifier.activation
    chain = Chain(len(classifier.coefs_[0]))
    chain.logits = "sigmoid" if classifier.n_outputs_ == 1 else True
    for scaler in scalers:
        _scale(chain, scaler)
    for depth, weights in enumerate(classifier.coefs_):
        if depth and name != "identity":
            chain.activate(Activation(name))
        chain.linear(weights.T, classifier.intercepts_[depth])
    # scikit-learn gives a logit of exactly 0 to the first class, so the threshold is just above.
    threshold = math.ulp(0.0) if classifier.n_outputs_ == 1 else 0.0
    return chain.network(classes=classifier.classes_, output_threshold=threshold)


def _folds(step: Any) -> bool:
    # A subclass may transform in another way, so the class must be scikit-learn's own.
    is_scaler = type(step).__name__ in _SCALERS and type(step).__module__.startswith("sklearn.")
    return is_scaler and not getattr(step, "clip", False)


def _scale(chain: Chain, scaler: Any) -> None:
    kind = type(scaler).__name__
    if not hasattr(scaler, "scale_"):
        raise InputError(f"the Pipeline's {kind} is not fitted yet: call its fit method first")
    if kind == "StandardScaler" and scaler.with_mean:
        chain.shift(-scaler.mean_)
    elif kind == "RobustScaler" and scaler.with_centering:
        chain.shift(-scaler.center_)
    if kind == "MinMaxScaler":
        chain.scale(scaler.scale_)
        chain.shift(scaler.min_)
    elif scaler.scale_ is not None:
        chain.scale(1, scaler.scale_)
