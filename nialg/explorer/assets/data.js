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
// A function of one number or text that computes each answer once.
function remembered(compute) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
}

const TRAINED = sum(classes.map((each) => each.inputs));
const HELD = range(tests.index.length);
// The classes that have training or test inputs.
const PRESENT = range(classes.length).filter((y) => classes[y].inputs || classes[y].tests);
// The same, in the order in which they are offered: if they are many, the largest first.
const MANY_CLASSES = classes.length > 24;
const largestFirst = (ys) =>
  MANY_CLASSES ? [...ys].sort((a, b) => classes[b].inputs - classes[a].inputs) : ys;
const OFFERED = largestFirst(PRESENT);
// The neuron of x1, x2, ...
const WORD = range(neurons.length).filter((n) => neurons[n].variable);
const LAYERS = [...new Set(neurons.map((neuron) => neuron.layer))];
const DEPTH = Math.max(...LAYERS);
const layerOf = remembered((layer) =>
  range(neurons.length).filter((n) => neurons[n].layer === layer),
);
const FIRST = Object.fromEntries(LAYERS.map((layer) => [layer, layerOf(layer)[0]]));

function picture(pictures, k) {
  const codes = rowOf(pictures.codes, data.input.size, k);
  if (!pictures.step) return codes;
  return Float64Array.from(codes, (code) => pictures.low[k] + pictures.step[k] * code);
}

const PICTURE_ROWS = new Map(HELD.filter((id) => tests.drawn[id]).map((id, row) => [id, row]));
const pictureOf = (id) => tests.drawn[id] === 1 && picture(tests.pictures, PICTURE_ROWS.get(id));

const bit = (bits, width, row, k) =>
  (bits[row * Math.ceil(width / 8) + (k >> 3)] >> (7 - (k & 7))) & 1;
const fires = (input, neuron) => bit(tests.bits, neurons.length, input, neuron);
const flipsOf = (input) => WORD.filter((_, k) => bit(tests.flips, WORD.length, input, k));

// How many training inputs of each class fire a neuron.
const firingByClass = (neuron) => rowOf(data.firing, classes.length, neuron);
const firings = remembered((neuron) => sum(firingByClass(neuron)));
const stateOf = (n) => (!firings(n) ? "dead" : firings(n) === TRAINED ? "always on" : "varies");
const firingRate = (neuron, y) =>
  y === undefined ? firings(neuron) / TRAINED : firingByClass(neuron)[y] / (classes[y].inputs || 1);

// The literals of a relation or a rule are i for a factor xi and -j for a factor 1-xj.
const neuronOf = (literal) => WORD[Math.abs(literal) - 1];
const matches = (input, literals) =>
  literals.every((literal) => fires(input, neuronOf(literal)) === Number(literal > 0));
const mentions = (item, n) => item.literals.some((literal) => neuronOf(literal) === n);

// A class's rows of a table of relations or of rules. Each is also the view that shows it.
const rowsOf = (table, kind, describe) =>
  remembered((id) =>
    range(table ? table.starts[id + 1] - table.starts[id] : 0).map((place) => ({
      kind,
      id,
      place,
      ...describe(table, table.starts[id] + place),
    })),
  );

const relationsOf = rowsOf(data.relations, "relation", (table, k) => ({
  literals: [...rowOf(table.literals, data.degree, k)].filter(Boolean),
  own: table.own[k],
  others: table.others[k],
  expected: table.expected[k],
  logP: table.logP[k],
  significant: table.significant[k] === 1,
}));

const rulesOf = rowsOf(data.rules, "rule", (table, k) => ({
  literals: table.literals[k],
  support: table.support[k],
  matched: table.tested[k][0],
  right: table.tested[k][0] - table.tested[k][1],
}));

// The classes that are listed for an input: its own and the nearest.
function nearClasses(input) {
  const width = tests.near.length / HELD.length;
  return range(width).map((k) => ({
    y: tests.near[input * width + k],
    member: tests.members[input * width + k] === 1,
    distance: tests.distances[input * width + k],
  }));
}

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
