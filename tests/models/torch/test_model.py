import copy
import warnings

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F

import nialg
from nialg.errors import InputError
from nialg.models.adapters import as_network as from_torch
from nialg.models.capture import capture

INPUTS = torch.tensor(np.random.default_rng(0).normal(size=(40, 6)), dtype=torch.float32)


class Net(nn.Module):
    """Three linear layers, defined out of order, under any forward pass."""

    def __init__(self, body, outputs=3, **extras):
        super().__init__()
        torch.manual_seed(0)
        self.c, self.b, self.a = nn.Linear(5, outputs), nn.Linear(5, 5), nn.Linear(6, 5)
        nn.init.normal_(self.c.weight, std=5)
        self.body = body
        for name, extra in extras.items():
            setattr(self, name, extra)

    def forward(self, x):
        return self.body(self, x)


class Swish(nn.Module):
    def forward(self, x):
        return x * torch.sigmoid(x)


def with_activation(act, **options):
    return Net(lambda m, x: m.c(m.act(m.b(m.act(m.a(x))))), act=act, **options)


def assert_captures(seen, layers, outputs):
    assert np.array_equal(seen.words, torch.cat(layers, 1) >= 0)
    assert np.array_equal(seen.predicted, outputs.argmax(1))


@pytest.mark.parametrize(
    "act",
    [
        nn.ReLU(),
        nn.ReLU(inplace=True),
        nn.LeakyReLU(0.2, inplace=True),
        nn.PReLU(),
        nn.Sigmoid(),
        nn.Tanh(),
        F.relu,
        F.leaky_relu,
        torch.Tensor.relu_,
        lambda z: z.clamp(min=0),
        lambda z: (z >= 0).to(z.dtype),
    ],
)
def test_shared_functional_and_in_place_activations(act):
    model = with_activation(act)
    seen = capture(model, INPUTS, batch_size=13)
    m = copy.deepcopy(model).double()
    first = m.a(INPUTS.double())
    second = m.b(m.act(first.clone()))
    assert_captures(seen, [first, second], m(INPUTS.double()))
    assert capture(from_torch(model), INPUTS) == seen


def normalised():
    torch.manual_seed(1)
    model = nn.Sequential(
        *(nn.Flatten(), nn.Linear(6, 8), nn.BatchNorm1d(8), nn.ReLU(inplace=True), nn.Dropout()),
        *(nn.Linear(8, 4, bias=False), nn.Tanh(), nn.BatchNorm1d(4), nn.Linear(4, 3)),
    )
    for _ in range(20):
        model(3 * INPUTS + 1)
    return model


def test_batch_norm_and_dropout_leave_the_model_as_it_was():
    model = normalised()
    model[7].eval()
    before, seed = copy.deepcopy(model.state_dict()), torch.get_rng_state()
    seen = capture(model, INPUTS.reshape(-1, 2, 3))
    torch.testing.assert_close(model.state_dict(), before, rtol=0, atol=0)
    assert torch.equal(seed, torch.get_rng_state())
    assert (model[4].training, model[7].training) == (True, False)
    assert not any(module._forward_hooks for module in model.modules())
    assert capture(from_torch(model), INPUTS) == seen
    m, x = model.double().eval(), INPUTS.double()
    assert_captures(seen, [m[:3](x), m[:6](x)], m(x))


def test_wrapped_and_scripted_models():
    model = normalised().eval()
    with warnings.catch_warnings(action="ignore"):
        forms = [torch.jit.script(model), torch.jit.trace(model, INPUTS), nn.DataParallel(model)]
        weighted = copy.deepcopy(model)
        nn.utils.weight_norm(weighted[1])
    for form in [*forms, weighted]:
        assert capture(form, INPUTS, batch_size=8) == capture(model, INPUTS)


def test_a_plain_chain_has_the_words_of_exact_arithmetic_at_its_sites_too():
    model = Net(lambda m, x: m.c(F.relu(m.a(x.float()))).squeeze())
    with torch.no_grad():
        model.a.weight.fill_(1)
        model.a.bias.fill_(-6)
    inputs = 1 + np.array([[1e-12], [-1e-12], [0]]) * np.ones(6)
    for at in None, "a":
        seen = capture(model, inputs, at=at, batch_size=1)
        assert seen.words[:, 0].tolist() == [True, False, True]
        assert (seen.ties, seen.near_ties) == (5, 0)


@pytest.mark.parametrize(
    "act", [nn.GELU(), nn.ReLU6(), nn.SiLU(inplace=True), Swish(), F.gelu, F.relu6, F.selu]
)
def test_any_activation_makes_a_hidden_layer(act):
    model = with_activation(act)
    first = model.a(INPUTS)
    seen = capture(model, INPUTS, batch_size=13)
    assert_captures(seen, [first, model.b(act(first.clone()))], model(INPUTS))
    assert (seen.layers, seen.names, from_torch(model)) == ((1, 2), None, None)


@pytest.mark.parametrize(
    "act", [nn.Threshold(0.3, 0), nn.Hardtanh(0.3, 9), lambda z: F.threshold(z, 0.3, 0)]
)
def test_an_activation_is_cut_at_its_own_threshold(act):
    model = with_activation(act)
    expected = model.a(INPUTS) >= 0.3
    assert np.array_equal(capture(model, INPUTS, layers=1).words, expected)
    if isinstance(act, nn.Module):
        assert np.array_equal(capture(model, INPUTS, at="act#1").words, expected)
        with pytest.raises(InputError, match="differ in"):
            nialg.verify.network(capture(model, INPUTS, layers=1), capture(model, INPUTS, at="a"))


def test_the_input_can_join_the_hidden_layers_of_any_dense_model():
    model, bits = with_activation(nn.GELU()), (INPUTS > 0).float()
    seen = capture(model, bits, layers=(0, 1))
    assert np.array_equal(seen.words, torch.hstack([bits > 0, model.a(bits) >= 0]))


def test_a_guard_on_a_division_is_no_layer():
    model = Net(lambda m, x: m.c(F.normalize(m.a(x).relu())))
    assert_captures(capture(model, INPUTS), [model.a(INPUTS)], model(INPUTS))


@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16])
def test_half_precision_gives_the_models_own_words_and_classes(precision):
    model = nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 2)).to(precision)
    model[0].load_state_dict({"weight": torch.eye(2), "bias": torch.tensor([-1.0, 0])})
    model[2].load_state_dict({"weight": torch.eye(2), "bias": torch.full((2,), 4096.0)})
    inputs = torch.tensor([[0.9999, 1.0]])  # rounds to 1, and both scores round to 4096
    for at in None, "1":
        seen = capture(model, inputs, at=at)
        assert seen.words.tolist() == [[True, True]]
        assert seen.predicted.tolist() == model(inputs.to(precision)).argmax(1).tolist() == [0]
        assert seen.near_ties == 1


@pytest.mark.filterwarnings("ignore")
def test_a_dynamically_quantised_model_is_run_one_input_at_a_time():
    quantise = torch.ao.quantization.quantize_dynamic
    model = quantise(with_activation(nn.ReLU()))
    for at in None, "act":
        with pytest.raises(InputError, match=r"quantised dynamically.*batch_size=1"):
            capture(model, INPUTS, at=at)
    seen = capture(model, INPUTS, layers=1, batch_size=1)
    first, outputs = (torch.cat([f(x[None]) for x in INPUTS]) for f in (model.a, model))
    assert_captures(seen, [first], outputs)
    other = with_activation(nn.ReLU())
    other.b.weight.data[0, 0] += 0.1
    assert capture(quantise(other), INPUTS[:1]).fingerprint != seen.fingerprint


@pytest.mark.filterwarnings("ignore")
def test_a_quantised_sigmoid_is_compared_with_a_half():
    stubs = torch.ao.quantization
    torch.manual_seed(0)
    layers = nn.Linear(6, 5), nn.ReLU(), nn.Linear(5, 1), nn.Sigmoid()
    model = nn.Sequential(stubs.QuantStub(), *layers, stubs.DeQuantStub()).eval()
    model[3].bias.data -= model[:4](INPUTS).median()
    model.qconfig = stubs.get_default_qconfig(torch.backends.quantized.engine)
    stubs.prepare(model, inplace=True)(INPUTS)
    stubs.convert(model, inplace=True)
    logits = model[:4](INPUTS).dequantize()[:, 0]
    clear = (logits.abs() > 0.02).numpy()
    expected = (model(INPUTS)[:, 0] >= 0.5).numpy()
    for at in None, "2":
        assert np.array_equal(capture(model, INPUTS, at=at).predicted[clear], expected[clear])
    assert set(expected[clear]) == {False, True}


@pytest.mark.parametrize("order", [1, -1])
def test_features_beside_the_logits_are_not_taken_for_scores(order):
    model = Net(lambda m, x: (h := m.a(x).relu(), m.c(h))[::order])
    for at in None, "a":
        with pytest.raises(InputError, match=r"several tensors.*classes="):
            capture(model, INPUTS, at=at)
        seen = capture(model, INPUTS, at=at, classes=range(3))
        assert_captures(seen, [model.a(INPUTS)], model(INPUTS)[::order][1])
    both = Net(lambda m, x: (z := m.c(m.a(x).relu()), z.softmax(1)))
    assert np.array_equal(capture(both, INPUTS).predicted, seen.predicted)


@pytest.mark.parametrize("end", [nn.Softmax(1), nn.LogSoftmax(-1), nn.Sigmoid()])
def test_a_final_squashing_is_no_layer_and_makes_no_false_ties(end):
    plain = with_activation(F.relu)
    model = nn.Sequential(plain, end)
    assert capture(model, 1e4 * INPUTS) == capture(plain, 1e4 * INPUTS)
    assert from_torch(model) == from_torch(plain) is not None


def test_one_probability_is_compared_with_a_half():
    model = Net(lambda m, x: torch.sigmoid(m.c(m.a(x).tanh())).squeeze(1), outputs=1)
    predicted = capture(model, INPUTS).predicted
    assert np.array_equal(predicted, model(INPUTS) >= 0.5)
    assert set(predicted) == {0, 1}


def test_the_dense_layers_of_a_convolutional_model():
    torch.manual_seed(2)
    model = nn.Sequential(
        *(nn.Conv2d(1, 2, 3), nn.BatchNorm2d(2), nn.ReLU(), nn.MaxPool2d(2), nn.GELU()),
        *(nn.Flatten(), nn.Linear(8, 5), nn.ReLU(), nn.Linear(5, 3)),
    )
    images = 9 * torch.randn(20, 1, 6, 6, dtype=torch.float64)
    seen = capture(model, images[:, 0])
    assert from_torch(model) is None
    model.double().eval()
    assert_captures(seen, [model[:7](images)], model(images))


def test_what_does_not_reach_the_output_is_no_layer():
    def logging(m, x):
        z = m.a(x)
        assert not z.isnan().any()
        m.log = (z > 0).sum().item(), z.abs().numpy()
        return m.c(z.relu())

    plain = Net(lambda m, x: m.c(m.a(x).relu()))
    assert capture(Net(logging), INPUTS) == capture(plain, INPUTS)


def test_a_skip_connection_is_captured_but_is_no_network():
    model = Net(lambda m, x: m.c(F.relu(m.b(h := F.relu(m.a(x))) + h))).double()
    first = model.a(INPUTS.double())
    second = model.b(first.relu()) + first.relu()
    assert_captures(capture(model, INPUTS), [first, second], model(INPUTS.double()))
    assert from_torch(model) is None


@pytest.mark.parametrize(
    "body",
    [
        lambda m, x: m.c(F.relu(m.a(x.clamp(max=1e9)))),
        lambda m, x: m.c(F.relu(m.a(x.view(-1, 2, 3).transpose(1, 2).flatten(1)))),
        lambda m, x: m.c((m.a(x) > 0).float()),
        lambda m, x: m.c(F.relu(m.a(x))).relu()[:, :2],
        lambda m, x: m.c(F.relu(m.a(x / 2 if x.max() > 1e9 else x))),
        lambda m, x: m.c(F.relu(m.a(x / len(x)))),
        lambda m, x: m.c(F.relu(m.a(x + torch.randn(6)))),
        lambda m, x: m.c(F.relu(m.a(x + torch.arange(len(x))[:, None]))),
        lambda m, x: m.c(F.relu(m.a(x + x))),
        lambda m, x: m.c(F.relu(m.a(x))).softmax(0),
        lambda m, x: m.c(F.relu(m.a(x))).softmax(1) * -1,
        lambda m, x: m.c(
            F.relu(F.batch_norm(m.a(x), torch.zeros(5), torch.ones(5), training=True))
        ),
    ],
)
def test_what_a_network_cannot_hold_is_not_reduced(body):
    assert from_torch(Net(body)) is None


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (with_activation(torch.sin), "no dense hidden layer"),
        (with_activation(nn.Hardshrink()), "both sides of 0"),
        (with_activation(lambda z: F.dropout(z.relu())), "random even in eval mode"),
        (with_activation(lambda z: (z - z.mean(0)).relu()), "rest of its batch"),
        (with_activation(nn.Identity()), "no dense hidden layer"),
        (Net(lambda m, x: m.c(m.a(x).relu()).relu(), outputs=1), "threshold is unknown"),
        (Net(lambda m, x: m.c(m.a(x).relu()).softmax(1)[:, 1]), "threshold is unknown"),
        (Net(lambda m, x: m.c(m.b(x).relu())), r"fails on inputs of shape \(2, 6\)"),
    ],
)
def test_refusals_name_the_cause(model, message):
    with pytest.raises(InputError, match=message):
        capture(model, INPUTS)
