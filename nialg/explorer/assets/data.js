// The document that nialg wrote, unpacked. Classes, neurons and inputs are positions from 0.

const ARRAYS = {
  u1: Uint8Array,
  i2: Int16Array,
  i4: Int32Array,
  f4: Float32Array,
  f8: Float64Array,
};

async function unpack(value) {
  if (value === null || typeof value !== "object") return value;
  if (value.$array) {
    const text = atob(value.data);
    const octets = new Uint8Array(text.length);
    for (let k = 0; k < text.length; k++) octets[k] = text.charCodeAt(k);
    const stream = new Blob([octets]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new ARRAYS[value.$array](await new Response(stream).arrayBuffer());
  }
  for (const [key, item] of Object.entries(value)) {
    if (typeof item === "object") value[key] = await unpack(item);
  }
  return value;
}

const data = await unpack(JSON.parse(document.getElementById("data").textContent));
const { classes, neurons, tests } = data;

const range = (count) => Array.from({ length: count }, (_, k) => k);
const sum = (values) => values.reduce((a, b) => a + b, 0);
const largest = (values) => values.reduce((a, b) => Math.max(a, Math.abs(b)), 0);
const rowOf = (array, width, k) => array.subarray(k * width, (k + 1) * width);

const TESTED = data.heldOut ? "test" : "training";
const TRAINED = sum(classes.map((each) => each.inputs));
// The neuron of x1, x2, ...
const WORD = range(neurons.length).filter((n) => neurons[n].variable);
const LAYERS = [...new Set(neurons.map((neuron) => neuron.layer))];
const DEPTH = Math.max(...LAYERS);
const layerOf = (layer) => range(neurons.length).filter((n) => neurons[n].layer === layer);
const FIRST = Object.fromEntries(LAYERS.map((layer) => [layer, layerOf(layer)[0]]));

function picture(pictures, k) {
  const codes = rowOf(pictures.codes, data.input.size, k);
  return Float64Array.from(codes, (code) => pictures.low[k] + pictures.step[k] * code);
}

function fires(input, neuron) {
  return (
    (tests.bits[input * Math.ceil(neurons.length / 8) + (neuron >> 3)] >> (7 - (neuron & 7))) & 1
  );
}

// Maps are numbered: the neurons', then the classes', then some relations'.
const activeByClass = (map) => rowOf(data.maps.active, classes.length, map);
const classMap = (y) => neurons.length + y;

function firingRate(neuron, y) {
  const counts = activeByClass(neuron);
  return y === undefined ? sum(counts) / TRAINED : counts[y] / (classes[y].inputs || 1);
}

// A relation's literals are i for a factor xi and -j for a factor 1-xj.
function relation(y, place) {
  const { literals, own, others } = classes[y].relations;
  const factors = [...rowOf(literals, data.degree, place)].filter(Boolean);
  return { y, place, literals: factors, own: own[place], others: others[place] };
}

const listed = [];
const relationsOf = (y) =>
  (listed[y] ??= range(classes[y].relations.own.length).map((place) => relation(y, place)));

const breaks = (input, literals) =>
  literals.every((literal) => fires(input, WORD[Math.abs(literal) - 1]) === Number(literal > 0));

// Gap g holds the weights from layer g to layer g + 1; the last gap ends at the classes.
function weightsAt(gap, end, unit) {
  const edges = data.weights?.edges[gap];
  if (!edges) return [];
  return range(edges.weights.length)
    .filter((k) => end === undefined || edges[end][k] === unit)
    .map((k) => ({
      gap,
      source: edges.sources[k],
      target: edges.targets[k],
      weight: edges.weights[k],
    }));
}
