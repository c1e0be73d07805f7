// The document that nialg wrote, unpacked. Classes, neurons and inputs are positions from 0.

const ARRAYS = {
  u1: Uint8Array,
  i2: Int16Array,
  i4: Int32Array,
  f4: Float32Array,
  f8: Float64Array,
};

function octetsOf(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const text = atob(base64);
  const octets = new Uint8Array(text.length);
  for (let k = 0; k < text.length; k++) octets[k] = text.charCodeAt(k);
  return octets;
}

// An array is stored as the first byte of each number, then the second, and so on.
async function unpack({ $array, data: base64 }) {
  const stream = new Response(octetsOf(base64)).body;
  const inflated = new Response(stream.pipeThrough(new DecompressionStream("deflate")));
  const planes = new Uint8Array(await inflated.arrayBuffer());
  const size = ARRAYS[$array].BYTES_PER_ELEMENT;
  if (size === 1) return planes;
  const octets = new Uint8Array(planes.length);
  const length = planes.length / size;
  for (let plane = 0; plane < size; plane++)
    for (let k = 0; k < length; k++) octets[k * size + plane] = planes[plane * length + k];
  return new ARRAYS[$array](octets.buffer);
}

// Starts to unpack each array within a part of the document, and lists the promises.
const unpacking = (part) =>
  Object.entries(part).flatMap(([key, item]) => {
    if (item?.$array) return unpack(item).then((array) => (part[key] = array));
    return item && typeof item === "object" ? unpacking(item) : [];
  });

const data = JSON.parse(document.getElementById("data").textContent);
await Promise.all(unpacking(data));
// `examples` has a row for each test input on the page, and then for some training inputs.
const { classes, neurons, examples, tests } = data;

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
const HELD = range(tests.nearest.length);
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

// A picture of 16 levels has two values in each byte.
function picture({ codes, low, step, paired }, k) {
  const { size } = data.input;
  const row = rowOf(codes, paired ? Math.ceil(size / 2) : size, k);
  if (!step) return row;
  const code = paired ? (j) => (row[j >> 1] >> (j & 1 ? 0 : 4)) & 15 : (j) => row[j];
  return new Float64Array(size).map((_, j) => low[k] + step[k] * code(j));
}

const DRAWN_IDS = range(examples.index.length).filter((id) => examples.drawn[id]);
const PICTURE_ROWS = new Map(DRAWN_IDS.map((id, row) => [id, row]));
const pictureOf = (id) => PICTURE_ROWS.has(id) && picture(examples.pictures, PICTURE_ROWS.get(id));

const ROW_BYTES = Math.ceil(neurons.length / 8);
const fires = (input, n) => (examples.bits[input * ROW_BYTES + (n >> 3)] >> (7 - (n & 7))) & 1;
function flipsOf(input) {
  const nearest = tests.nearest[input];
  return nearest >= 0 ? WORD.filter((n) => fires(input, n) !== fires(nearest, n)) : [];
}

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
// In graded words a neuron has several bits, and each of them stands here as a neuron.
const sameUnit = (m, n) =>
  neurons[m].layer === neurons[n].layer && neurons[m].unit === neurons[n].unit;
const mentions = (item, n) => item.literals.some((literal) => sameUnit(neuronOf(literal), n));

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
  expected: table.expectedTenths[k] / 10,
  logP: table.logP[k],
  significant: table.significant[k] === 1,
}));

// The k-th of some products that lie end to end.
const productAt = ({ ends, literals }, k) => [...literals.subarray(k ? ends[k - 1] : 0, ends[k])];

const ruleAt = (table, k) => ({
  literals: productAt(table, k),
  support: table.support[k],
  matched: table.matching[k],
  right: table.matching[k] - table.wrong[k],
});
const rulesOf = rowsOf(data.rules, "rule", ruleAt);
const provedOf = rowsOf(data.proofs?.rules, "proved", ruleAt);
const allRulesOf = (y) => [...provedOf(y), ...rulesOf(y)];
const ROWS_OF = { relation: relationsOf, rule: rulesOf, proved: provedOf };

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
