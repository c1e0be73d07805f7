// Graded words, in which a neuron has one bit for each of its thresholds: "h7 >= 2.1".

const ownerName = (n) => neurons[n].name.replace(/ \S+ \S+$/, "");
const cutOf = (n) => neurons[n].name.match(/\S+$/)[0].replace("-", "−");

// The bits of each neuron, from its lowest threshold up.
const LADDERS = [];
if (data.graded) {
  for (const n of range(neurons.length)) {
    if (!n || !sameUnit(n - 1, n)) LADDERS.push([]);
    LADDERS.at(-1).push(n);
  }
}
const LADDER_OF = LADDERS.flatMap((bits) => bits.map(() => bits));

// A product as intervals. `lower` is a neuron's highest bit that is 1, `upper` its lowest that is 0.
function intervalsOf(literals) {
  const found = new Map();
  for (const literal of [...literals].sort((a, b) => Math.abs(a) - Math.abs(b))) {
    const n = neuronOf(literal);
    if (!found.has(LADDER_OF[n])) found.set(LADDER_OF[n], { bits: LADDER_OF[n] });
    const interval = found.get(LADDER_OF[n]);
    if (literal > 0) interval.lower = n;
    else interval.upper ??= n;
  }
  return [...found.values()];
}

const [ABOVE, AFTER, BEFORE] = data.strict ? [">", "<", "≤"] : ["≥", "≤", "<"];

// "2.1 ≤ h7 < 4". `name` spells the neuron, given one of its bits.
function intervalText({ lower, upper }, name = ownerName) {
  if (upper === undefined) return [name(lower), ` ${ABOVE} ${cutOf(lower)}`];
  const start = lower === undefined ? "" : `${cutOf(lower)} ${AFTER} `;
  return [start, name(lower ?? upper), ` ${BEFORE} ${cutOf(upper)}`];
}

// Past `most` intervals, the others are only counted.
function intervalCondition(literals, linked, most) {
  const intervals = intervalsOf(literals);
  const label = (n) => el("bdi", ownerName(n));
  const name = linked ? (n) => link({ kind: "neuron", id: n }, label(n)) : label;
  const shown = intervals.slice(0, intervals.length > most + 1 ? most : undefined);
  const clauses = shown.map((interval) => intervalText(interval, name));
  const left = intervals.length - shown.length;
  if (left) clauses.push(`${count(left)} more intervals`);
  return ["If ", listed(clauses)];
}

// The state that a product asks of each bit, with the bits that its own imply.
function impliedStates(literals) {
  const implied = ({ bits, lower, upper }) =>
    bits.filter((n) => n <= lower || n >= upper).map((n) => [n, n <= lower]);
  return new Map(intervalsOf(literals).flatMap(implied));
}

// The ladders of these bits, in the order in which the bits come.
const laddersOf = (ids) => [...new Set(ids.map((n) => LADDER_OF[n]))];
const RUNGS = largest(LADDERS.map(({ length }) => length));
const OWNER_WIDTH = 1 + largest(LADDERS.map(([n]) => ownerName(n).length));

const ladderRow = (bits) =>
  el(
    `div.ladder.${RUNGS > 8 ? "fine" : ""}.${RUNGS > 17 ? "finest" : ""}`,
    { style: `--rungs: ${RUNGS}; --owner: ${Math.min(16, OWNER_WIDTH)}ch` },
    el("bdi", ownerName(bits[0])),
    bits.map(neuronNode),
  );

// Whether it is proved that every input with this test input's word has its class.
const isDecided = (id) => tests.kinds.decided?.[id] === 1;

// A proved rule that a decided input matches: a listed one, its own, or else its whole word.
function reasonOf(id) {
  const rule = provedOf(examples.predicted[id]).find(({ literals }) => matches(id, literals));
  if (rule) return { literals: rule.literals, rule };
  const { reasons } = data.proofs;
  const k = reasons.inputs.indexOf(examples.index[id]);
  if (k >= 0) return { literals: productAt(reasons, k) };
  return { literals: WORD.map((n, i) => (fires(id, n) ? i + 1 : -i - 1)), isWord: true };
}

function reasonSection(id) {
  if (!isDecided(id)) {
    const why =
      "No one class is proved for the whole box of its word. That refutes nothing, and more levels may decide it.";
    return section("Why the model says so", el("p.outcome.undecided", el("b", "Undecided. "), why));
  }
  const { literals, rule, isWord } = reasonOf(id);
  return section(
    "Why the model says so",
    ruleStatement(literals, examples.predicted[id], "proved"),
    rule &&
      note(
        "This is ",
        link(rule, "a listed rule"),
        `, which matches ${plural(rule.support, "training input")}.`,
      ),
    isWord &&
      note("This is its whole word. ", el("code", "nialg.verify.decision"), " finds a wider rule."),
  );
}
