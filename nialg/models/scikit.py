"""scikit-learn's MLPClassifier as a Network, alone or behind the scalers of a Pipeline."""

import math
from typing import Any

from nialg.errors import InputError
from nialg.models.network_model import NetworkModel
from nialg.networks.activations import Activation
from nialg.networks.chain import Chain

_SCALERS = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")
_FOLDED = (
    "folding the Pipeline's scaler into the first layer rounds its weights: "
    "pass nialg.load_network(pipeline), and the verdict is about that network"
)


def is_sklearn(model: object) -> bool:
    """Tell whether this is an MLP or a Pipeline, without importing scikit-learn."""
    return hasattr(model, "hidden_layer_sizes") or hasattr(model, "named_steps")


def from_sklearn(model: Any) -> NetworkModel:
    """Return a fitted classifier as a Network with its class labels. The outputs are logits."""
    *scalers, classifier = _steps(model) or [None]
    kind = type(classifier).__name__
    if not hasattr(classifier, "hidden_layer_sizes") or not hasattr(classifier, "predict_proba"):
        raise InputError(f"expected an MLPClassifier, not {kind}")
    if not hasattr(classifier, "coefs_"):
        raise InputError(f"this {kind} is not fitted yet: call its fit method first")
    single = classifier.n_outputs_ == 1
    if not single and classifier.out_activation_ != "softmax":
        raise InputError(f"this {kind} is multi-label; nialg needs one class for each input")
    name = "sigmoid" if classifier.activation == "logistic" else classifier.activation
    chain = Chain(len(classifier.coefs_[0]))
    chain.logits = True
    for scaler in scalers:
        _scale(chain, scaler)
    for depth, weights in enumerate(classifier.coefs_):
        if depth and name != "identity":
            chain.activate(Activation(name))
        chain.linear(weights.T, classifier.intercepts_[depth])
    # scikit-learn gives a logit of exactly 0 to the first class, so the threshold is just above.
    threshold = math.ulp(0.0) if single else 0.0
    network = chain.network(classes=classifier.classes_, output_threshold=threshold)
    columns = getattr(_steps(model)[0], "feature_names_in_", None)
    return NetworkModel(network.replace(input_names=columns), _FOLDED if scalers else "")


def _steps(model: Any) -> list[Any]:
    """List the estimators that a model applies, in order. Pipelines may be nested."""
    if not hasattr(model, "named_steps"):
        return [] if model is None or model == "passthrough" else [model]
    return [estimator for _, step in model.steps for estimator in _steps(step)]


def _scale(chain: Chain, scaler: Any) -> None:
    # A subclass may transform in another way, so the class must be scikit-learn's own.
    kind, clips = type(scaler).__name__, getattr(scaler, "clip", False)
    if kind not in _SCALERS or not type(scaler).__module__.startswith("sklearn.") or clips:
        raise InputError(
            f"the Pipeline's {kind}{' with clip=True' if clips else ''} cannot be folded into the "
            f"network, as only {', '.join(_SCALERS)} can. Pass pipeline[-1] as the model, "
            "and pipeline[:-1].transform(X) as its inputs"
        )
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
