"""The head of each kind of model, against the model's own layers and hooks."""

import numpy as np
import onnx
import pytest
import torch
from onnx import helper, numpy_helper
from sklearn.neural_network import MLPClassifier
from torch import nn
from torch.nn import functional

from nialg import InputError, Network, Origin, capture, read_capture, verify
from nialg.models import adapters

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.normal(size=(40, 4)).astype(np.float32)


class Ending(nn.Module):
    """A body that is no plain chain, and a last layer that `finish` applies in its own way."""

    def __init__(self, finish, outputs=3):
        super().__init__()
        torch.manual_seed(0)
        self.body = nn.Sequential(nn.Linear(4, 5), nn.LayerNorm(5), nn.ReLU(inplace=True))
        self.last = nn.Linear(5, outputs)
        self.finish = finish

    def forward(self, x):
        return self.finish(self.last, self.body(x))


def at_head(model, inputs=ROWS, **options):
    return capture(model, inputs, at="@head", levels=4, **options)


def head_of(model, seen):
    origin = Origin.of(seen)
    return adapters.head_of(model, origin.batch_form, vars(origin))


def holds_the_words_of(values, seen):
    bits = [column >= t for column, own in zip(values.T, seen.thresholds, strict=True) for t in own]
    return np.array_equal(seen.words.T, bits)


def overwriting(last, h):
    scores = last(h)
    h.zero_()
    return scores


def changing_one_score(last, h):
    scores = last(h)
    scores[:, 0] += 1e-9
    return scores


def negating_one_value(last, h):
    h[:, 0] *= -1
    return last(h)


@pytest.mark.parametrize(
    ("finish", "squashed"),
    [
        (lambda last, h: last(h), False),
        (lambda last, h: {"logits": last(h[:, None])[:, 0]}, False),
        (lambda last, h: h @ last.weight.T + last.bias, False),
        (lambda last, h: last(h) / 2, False),
        (lambda last, h: torch.tensor([0.5]).exp() * last(h), False),
        (lambda last, h: last(h).softmax(1), True),
        (lambda last, h: functional.log_softmax(last(h), -1).double(), True),
        (
            lambda last, h: functional.conv1d(h[..., None], last.weight[..., None], last.bias)[
                ..., 0
            ],
            False,
        ),
        (overwriting, False),
    ],
)
def test_a_torch_head_is_the_last_layer(finish, squashed, tmp_path):
    model = Ending(finish)
    at_head(model, batch_size=16).save(tmp_path / "seen.npz")
    seen = read_capture(tmp_path / "seen.npz")
    head = head_of(model, seen)
    assert np.array_equal(head.weights, model.last.weight.detach())
    assert np.array_equal(head.bias, model.last.bias.detach())
    assert head.non_negative
    assert head.roundoff >= 2**-24
    assert (head.resolution > 2**-20) == squashed
    values = model.body(torch.tensor(ROWS)).detach().numpy()
    assert holds_the_words_of(values.astype(float), seen)
    assert np.array_equal(seen.predicted, (values @ head.weights.T + head.bias).argmax(1))


@pytest.mark.parametrize(
    "finish",
    [
        negating_one_value,
        lambda last, h: last(h - 1e-9),
        lambda last, h: last(h.neg()),
        lambda last, h: last(functional.softplus(h - 1, threshold=-5)),
    ],
)
def test_a_sign_is_known_only_from_the_structure(finish):
    model = Ending(finish)
    assert not head_of(model, at_head(model)).non_negative


@pytest.mark.parametrize(
    ("finish", "cause"),
    [
        (lambda last, h: last(h) + 0 * h[:, :3], r"come from add\(\)"),
        (lambda last, h: last(h).clamp(max=1e30), r"come from clamp\(\)"),
        (lambda last, h: last(h) * -1, r"come from mul\(\)"),
        (lambda last, h: last(h).flip(1), r"come from flip\(\)"),
        (lambda last, h: last(h).softmax(0), r"come from softmax\(\)"),
        (lambda last, h: last(h)[:, :2], "only a part"),
        (lambda last, h: last(h).sigmoid(), "rounds large scores into ties"),
        (lambda last, h: h @ (last.weight.T + 0 * h.sum()), r"come from mm\(\)"),
        (lambda last, h: last(h) if h.max() < 1e9 else -last(h), "reads values of the input"),
        (lambda last, h: -last(h) if len(h[h > 1e9]) else last(h), "reads values of the input"),
        (lambda last, h: torch.tensor(last(h).numpy()), "not computed from the input"),
        (lambda last, h: h @ last.weight.T if len(h) == 8 else last(h), "another on the next"),
        (changing_one_score, "come from"),
    ],
)
def test_a_torch_model_that_only_agrees_on_samples_has_no_head(finish, cause):
    with pytest.raises(InputError, match=f'no "@head".*{cause}'):
        at_head(Ending(finish), batch_size=16)


def test_a_module_may_look_at_its_input_if_it_ends_before_the_head():
    class Checked(nn.Module):
        def forward(self, x):
            assert x.isfinite().all()
            return x

    model = Ending(lambda last, h: last(h).sigmoid(), outputs=1)
    model.body.insert(0, Checked())
    seen = capture(model, ROWS, at=["body.1", "@head"], levels=3)
    assert seen.sites == ("body.1", "@head")
    assert not seen.at_head
    assert head_of(model, seen.select_layers(2)).weights.shape == (1, 5)


class Looking(nn.Module):
    """A part of a model that answers in one way on usual inputs, and in another on large ones."""

    def __init__(self, answer):
        super().__init__()
        self.answer = answer

    def forward(self, h):
        return self.answer(h, bool(h.max() < 1e9))


def editing_outside_torch(h, _):
    h.numpy()[:] -= 1
    return h


@pytest.mark.parametrize("answer", [lambda h, usual: h if usual else -h, editing_outside_torch])
def test_a_module_that_looks_at_its_input_leaves_no_sign_known(answer):
    model = Ending(lambda last, h: last(h))
    model.body.append(Looking(answer))
    assert not head_of(model, at_head(model)).non_negative


OTHER = nn.Linear(5, 3)


@pytest.mark.parametrize(
    ("answer", "finish"),
    [
        (lambda h, usual: None if usual else OTHER(h), lambda last, h, told: told or last(h)),
        (lambda h, usual: OTHER if usual else nn.Identity(), lambda last, h, told: told(h)),
        (lambda h, usual: OTHER.weight * usual, lambda last, h, told: h @ told.T),
        (lambda h, usual: h[h > 1e9], lambda last, h, told: -last(h) if len(told) else last(h)),
    ],
)
def test_a_module_may_not_tell_its_caller_which_layer_to_use(answer, finish):
    model = Ending(lambda last, told: finish(last, *told))
    model.body.append(Looking(lambda h, usual: (h, answer(h, usual))))
    with pytest.raises(InputError, match="reads values of the input"):
        at_head(model)


@pytest.mark.parametrize("order", [1, -1])
def test_features_may_come_with_the_scores(order):
    model = Ending(lambda last, h: (last(h), h)[::order])
    assert verify.decision(model, at_head(model, classes=["a", "b", "c"]))
    with pytest.raises(InputError, match="other neurons or classes"):
        verify.decision(model, at_head(model, classes=range(5)))
    with pytest.raises(InputError, match="come from add"):
        at_head(Ending(lambda last, h: (last(h), last(h) + h[:, :3])[::order]))


def test_half_precision_is_named_when_it_leaves_no_margin():
    model = nn.Sequential(nn.Linear(4, 300), nn.ReLU(), nn.Linear(300, 2)).bfloat16()
    report = verify.decision(model, at_head(model))
    assert report.status == "undecided" and "run the model in float32" in report.note


def test_a_chain_in_torch_has_the_words_of_its_network_and_its_own_precision():
    network = Network([(RANDOM.integers(-9, 9, size), None) for size in [(5, 4), (3, 5)]])
    model = network.to_torch().float()
    seen = at_head(network)
    assert at_head(model) == seen
    assert (head_of(network, seen).roundoff, head_of(model, seen).roundoff) == (0, 2**-24)
    with pytest.raises(InputError, match="different models"):
        head_of(network.replace(lowest_wins=True), seen)
    with pytest.raises(InputError, match="never negative"):
        capture(network, ROWS, at="@head")


def test_a_transformer_has_a_head():
    from transformers import DistilBertConfig, DistilBertForSequenceClassification

    sizes = {"vocab_size": 20, "dim": 8, "hidden_dim": 8, "n_layers": 1, "n_heads": 1}
    model = DistilBertForSequenceClassification(DistilBertConfig(**sizes))
    ids = torch.tensor(RANDOM.integers(1, 20, (12, 6)))
    mask = (torch.arange(6) < torch.arange(12)[:, None] % 5 + 2).long()
    inputs = {"input_ids": ids, "attention_mask": mask}
    seen = at_head(model, inputs)
    head = head_of(model, seen)
    assert head.non_negative
    assert np.array_equal(head.weights, model.classifier.weight.detach())
    named = capture(model, inputs, at="classifier@input", levels=1)
    taken = []
    model.classifier.register_forward_pre_hook(lambda _, args: taken.append(args[0].detach()))
    model.eval()(**inputs)
    assert all(holds_the_words_of(taken[0].double().numpy(), each) for each in (seen, named))


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("classes", [2, 3])
def test_the_head_of_scikit_learn(classes):
    labels = np.arange(40) % classes
    model = MLPClassifier(5, activation="tanh", max_iter=5, random_state=0).fit(ROWS, labels)
    head = head_of(model, at_head(model))
    assert np.array_equal(head.weights, model.coefs_[-1].T)
    assert (head.non_negative, head.roundoff) == (False, 2**-23)
    linear = MLPClassifier(5, activation="identity", max_iter=5).fit(ROWS, labels)
    with pytest.raises(InputError, match="no activation comes before"):
        at_head(linear)


WEIGHTS = {"A": (4, 5), "W": (5, 3), "T": (3, 5), "b": (3,)}
WEIGHTS = {name: RANDOM.normal(size=shape).astype("f4") for name, shape in WEIGHTS.items()}


def graph(path, activation, ending):
    nodes = [("MatMul", "x A", "z", {}), (activation, "z", "h", {}), *ending]
    body = helper.make_graph(
        [
            helper.make_node(kind, ins.split(), [out], **options)
            for kind, ins, out, options in nodes
        ],
        "graph",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["n", 4])],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, ["n", 3])],
        [numpy_helper.from_array(values, name) for name, values in WEIGHTS.items()],
    )
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(body, opset_imports=opsets, ir_version=10), path)
    return path


@pytest.mark.parametrize("activation", ["Relu", "Abs", "Neg"])  # only the first is a Network's
@pytest.mark.parametrize(
    ("ending", "weights"),
    [
        ([("Gemm", "h T b", "y", {"transB": 1})], WEIGHTS["T"]),
        ([("Transpose", "T", "V", {}), ("Gemm", "h V b", "y", {})], WEIGHTS["T"]),
        (
            [("MatMul", "h W", "p", {}), ("Add", "b p", "s", {}), ("Softmax", "s", "y", {})],
            WEIGHTS["W"].T,
        ),
    ],
)
def test_the_head_of_a_graph(activation, ending, weights, tmp_path):
    path = graph(tmp_path / "model.onnx", activation, ending)
    seen = at_head(path)
    head = head_of(path, seen)
    assert np.array_equal(head.weights, weights)
    assert np.array_equal(head.bias, WEIGHTS["b"])
    assert head.non_negative == (activation != "Neg")
    function = {"Relu": lambda z: z.clip(0), "Abs": abs, "Neg": np.negative}[activation]
    assert holds_the_words_of(function(ROWS @ WEIGHTS["A"]), seen)
    assert np.allclose(*(capture(path, ROWS, at=at).words for at in ("h@input", "z")))


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ([("Gemm", "h W b", "y", {"alpha": 2.0})], "rescaled"),
        ([("Gemm", "h W b", "s", {}), ("Relu", "s", "y", {})], "come from Relu"),
        ([("Gemm", "h W b", "s", {}), ("Sigmoid", "s", "y", {})], "into ties"),
        ([("Gemm", "h W b", "s", {}), ("Add", "s s", "y", {})], "come from Add"),
        ([("Gemm", "h W b", "s", {}), ("Softmax", "s", "y", {"axis": 0})], "softmax|its batch"),
    ],
)
def test_a_graph_with_another_ending_has_no_head(ending, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        at_head(graph(tmp_path / "model.onnx", "Abs", ending))
