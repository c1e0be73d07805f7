// Numbers and names as text. Numbers are rounded as nialg rounds them in Python.

const count = (number) => String(number).replace(/\B(?=(\d{3})+$)/g, ",");
const plural = (number, noun, nouns = `${noun}s`) =>
  `${count(number)} ${number === 1 ? noun : nouns}`;
const capital = (text) => text.slice(0, 1).toUpperCase() + text.slice(1);

// An exact half goes to the even digit, where toFixed alone would round it away from zero.
function fixed(number, places) {
  const text = number.toFixed(places);
  const half = Math.abs(number * 2 ** (places + 1)) % 2 === 1;
  return half && text.at(-1) % 2 ? text.slice(0, -1) + (text.at(-1) - 1) : text;
}

function decimal(number) {
  const size = Math.abs(number);
  const places = size >= 1000 ? 0 : size >= 1 ? 2 : size >= 0.1 ? 3 : size >= 0.01 ? 4 : 5;
  const text =
    size && (size < 1e-3 || size >= 1e12)
      ? number.toExponential(2).replace("+", "")
      : (Number(fixed(number, places)) + 0).toLocaleString("en-US", { maximumFractionDigits: 5 });
  return text.replaceAll("-", "−");
}
const signed = (number) => (number > 0 ? "+" : "") + decimal(number);

// Rounding never turns "nearly all" into "all", or "a few" into "none".
function percent(part, whole = 1) {
  if (!whole) return "–";
  const share = part / whole;
  return `${fixed(100 * (share % 1 ? Math.min(Math.max(share, 0.001), 0.999) : share), 1)}%`;
}

// A p-value from its logarithm, since it may be too small for a number.
function pValue(logP) {
  if (logP > Math.log(1e-3)) return Math.exp(logP).toPrecision(2);
  const power = Math.floor(logP / Math.LN10);
  const digits = fixed(10 ** (logP / Math.LN10 - power), 1);
  return (digits === "10.0" ? `1.0e${power + 1}` : `${digits}e${power}`).replace("-", "−");
}

const variable = (number) => el("var", "x", el("sub", String(number)));

// nialg's own text, with each x12 in it replaced by `spell(12)`.
function typeset(text, spell = variable) {
  const parts = text
    .replaceAll("*", "\u200b")
    .replaceAll("1-x", "1−x")
    .split(/x(\d+)/);
  return parts.map((part, k) => (k % 2 ? spell(Number(part)) : part));
}

const placeOf = ({ layer, unit }) => `layer ${layer} unit ${unit}`;
const symbolOf = (n) => (neurons[n].variable ? `x${neurons[n].variable}` : "");
const neuronName = (n) =>
  data.graded
    ? `${ownerName(n)} ${ABOVE} ${cutOf(n)}`
    : (neurons[n].name ?? (symbolOf(n) || placeOf(neurons[n])));

function shownName(n) {
  const name = neuronName(n);
  if (data.graded) return `[${name}]`; // or a relation would read "1−h7 ≥ 2.1 = 0"
  // With just one site, a neuron's index there is name enough.
  return data.sites?.length === 1 ? name.slice(Math.max(0, name.lastIndexOf("["))) : name;
}
// What a search finds a neuron by.
const neuronWords = (n) => `${neuronName(n)} ${symbolOf(n)}`;

function neuronLabel(n) {
  const { name } = neurons[n];
  if (name === null) return el("span", typeset(neuronName(n)));
  return el("bdi", { title: neuronWords(n) }, shownName(n));
}

// "a, b and c". A line may end between two items, but neither within one nor before its comma.
const listed = (items) =>
  items.map((item, k) => {
    const left = items.length - 1 - k;
    return [el("span.whole", item, left > 1 && ","), left > 1 ? " " : left > 0 && " and "];
  });
const className = (y) => el("bdi.name", data.by === "all" ? "all inputs" : classes[y].name);

// Where there is little room, a long beginning that all the classes' names share is left out.
const SHARED_START = classes
  .map(({ name }) => name.match(/^.*[\s_/:.-](?=.)/s)?.[0] ?? "")
  .reduce((start, next) => {
    while (!next.startsWith(start)) start = start.replace(/[^\s_/:.-]*.$/s, "");
    return start;
  });
const briefName = (y) =>
  SHARED_START.length > 5 && classes.length > 1
    ? `…${classes[y].name.slice(SHARED_START.length)}`
    : classes[y].name;

// What "class" means. A code's class is a label under by="label", yet an input's own class is
// the one predicted for it wherever there is a prediction.
const TESTED = data.heldOut ? "test" : "training";
const BIT = data.graded ? "bit" : "neuron";
const CLASSLESS = data.by === "all";
const CLASS = data.by === "label" ? "label" : "class";
const HAVING = { predicted: "predicted as", label: "labelled" };
const classTitle = (y) => (CLASSLESS ? className(y) : [`${CLASS} `, className(y)]);
// "predicted as 3" or "labelled 3", for inputs that are grouped `by` that.
const having = (by, y) => !CLASSLESS && [` ${HAVING[by]} `, className(y)];
const notHaving = (by, y) => [` not ${HAVING[by]} `, className(y)];
