// Relations: as rows of a list, and one at a time in the panel.

// nialg's product and sentence for a relation of this form, on x1, x2, ..., and the real neurons.
function formOf(literals) {
  const on = literals.filter((literal) => literal > 0);
  const order = [...on, ...literals.filter((literal) => literal < 0)].map(neuronOf);
  const [product, sentence] = data.phrases[`${on.length},${literals.length - on.length}`];
  return { product: `${product} = 0`, sentence, order };
}

function worded(literals) {
  const { product, sentence, order } = formOf(literals);
  const spell = (k) => neuronLabel(order[k - 1]);
  // Names cannot stand side by side as variables do.
  const spaced = neurons[0].name === null ? product : product.replaceAll("*", " · ");
  return {
    product: typeset(spaced, spell),
    sentence: typeset(sentence.replace(/^[^x]/, capital), spell),
  };
}

// The same as plain text, in which each neuron has its `name`.
function phrased(literals, name) {
  const { product, sentence, order } = formOf(literals);
  const spell = (text) => text.replace(/x(\d+)/g, (_, k) => name(order[k - 1]));
  return { product: spell(product), sentence: spell(sentence) };
}

function relationText({ literals, significant }) {
  const { sentence } = phrased(literals, neuronWords);
  const products = [shownName, neuronName].map((name) => phrased(literals, name).product);
  return [sentence, ...products, significant ? "significant" : ""].join(" ");
}

const othersOf = (y) => tests.total - classes[y].tests;
// The positions of one input are not independent, so relations among them have no p-value.
const P_VALUES = data.pool !== "each" && !data.relations?.logP.some(Number.isNaN);
const tested = ({ literals }) => P_VALUES && literals.length > 1; // one factor has no model of chance
const obeying = ({ id, own }) => percent(classes[id].tests - own, classes[id].tests);

const RELATION_ORDERS = [
  P_VALUES && ["evidence", "Strongest evidence first", (r) => r.logP],
  !CLASSLESS && [
    "others",
    "Most broken by the others first",
    (r) => -r.others / (othersOf(r.id) || 1),
  ],
  ["own", "Least reliable first", (r) => -r.own / (classes[r.id].tests || 1)],
].filter(Boolean);

const relationList = (title, items, withClass = false) => ({
  key: "relations",
  noun: "relation",
  title,
  items,
  withClass,
  orders: RELATION_ORDERS,
  search: searchedRelations,
});

function relationTable(list) {
  function label({ id, literals, significant }) {
    const { product, sentence } = worded(literals);
    const where = list.withClass && !CLASSLESS && [" in ", classTitle(id)];
    const mark = significant && el("span.mark", "significant");
    return el("span.statement", el("span", sentence), el("span.formula", product, where, mark));
  }
  const own = data.by === data.ownBy ? `on its ${TESTED} inputs` : "where it is predicted";
  const others = data.by === data.ownBy ? "by the others" : "where it is not predicted";
  const table = listing(list, {
    lead: "No training input of the code breaks it",
    label,
    columns: [
      P_VALUES && ["p-value", (r) => (tested(r) ? pValue(r.logP) : "–")],
      [`Holds ${own}`, obeying],
      !CLASSLESS && [`Broken ${others}`, (r) => percent(r.others, othersOf(r.id))],
    ].filter(Boolean),
  });
  const partial = `Degree ${data.degree} has too many relations, so the page holds only the significant ones.`;
  return [table, data.degree > data.complete && note(partial)];
}

// A class's relations in groups: the significant ones, and then all those of each degree.
function relationGroups(y) {
  const all = relationsOf(y);
  const ofDegree = (k) => all.filter(({ literals }) => literals.length === k + 1);
  const groups = [
    ["significant", "Significant", all.filter(({ significant }) => significant)],
    ...(all.length <= 5
      ? [["all", "All", all]]
      : range(data.complete).map((k) => [String(k + 1), `Degree ${k + 1}`, ofDegree(k)])),
  ];
  return groups.filter(([, , items]) => items.length);
}

function classRelations(y, settings) {
  const groups = relationGroups(y);
  const [degree, label, items] = groups.find(([name]) => name === settings.degree) ??
    groups[0] ?? ["all", "All", []];
  const group = settings["relations.find"] ? "that match the search" : `(${label.toLowerCase()})`;
  const title = ["relations of ", classTitle(y), ` ${group}`];
  // Until the reader chooses a group, a search looks in them all.
  const searchable = settings.degree === degree ? undefined : relationsOf(y);
  return { ...relationList(title, items), degree, searchable };
}

function relationSection(y) {
  if (!data.relations) return outOfTime("relations");
  const groups = relationGroups(y);
  if (!groups.length) return note(`Its code has no relation of degree ${data.complete} or less.`);
  const table = live(() => relationTable(classRelations(y, view.settings)));
  const options = groups.map(([name, label, { length }]) => [
    name,
    [`${label} `, el("small", count(length))],
  ]);
  const change = (degree) => {
    amend({ degree, "relations.shown": "" });
    table.redraw();
  };
  return [
    note(
      "Many relations hold only by chance. ",
      !P_VALUES
        ? "They have no p-value here, since the positions of one input are not independent. "
        : groups[0][0] === "significant"
          ? `The risk that chance explains even one significant relation is at most ${100 * data.relations.level}%. `
          : `Here none up to degree ${data.degree} is significant. `,
    ),
    choices(options, classRelations(y, view.settings).degree, change),
    table,
  ];
}

function relationLists({ id: y, place }) {
  const { literals, own, others } = relationsOf(y)[place];
  const breaking = HELD.filter((input) => matches(input, literals));
  const side = (inside) => breaking.filter((input) => (examples.predicted[input] === y) === inside);
  return [
    inputList("own", [having(data.ownBy, y), " that break it"], side(true), own),
    inputList("others", [notHaving(data.ownBy, y), " that break it"], side(false), others),
  ];
}

function relationPanel({ id: y, place }) {
  const relation = relationsOf(y)[place];
  const { literals, own, others, expected, logP, significant } = relation;
  const { product, sentence } = worded(literals);
  const key = `relation/${y}/${place}`;
  const row = data.maps?.rows[key] - data.maps?.firstRelation;
  return [
    heading(sentence, [
      el("span.formula", product),
      " on the code of ",
      link({ kind: "class", id: y }, classTitle(y)),
      `. Its ${BIT}s: `,
      listed(literals.map(neuronOf).map(neuronLink)),
    ]),
    facts(
      [
        obeying(relation),
        [`of ${plural(classes[y].tests, `${TESTED} input`)}`, having(data.ownBy, y), " obey it"],
      ],
      [count(own), own === 1 ? "of them breaks it" : "of them break it"],
      !CLASSLESS && [percent(others, othersOf(y)), `of the other ${TESTED} inputs break it`],
    ),
    note(
      tested(relation) && [
        el("b", significant ? "Significant. " : "Not significant. "),
        `None of the code's ${plural(classes[y].inputs, "training input")} breaks it, where ${fixed(expected, 1)} would by chance (p = ${pValue(logP)}). `,
        !significant && "Chance may explain it, given how many relations were tried. ",
      ],
      "It was read off the training inputs, and is not proved for every input.",
    ),
    listsOf(view).map(gallery),
    row >= 0
      ? [
          section("What breaking it looks like", featureMaps(key, ["Breaks it", "Obeys it"])),
          section(
            `Training inputs that break it, by ${CLASS}`,
            classBars(rowOf(data.maps.broken, classes.length, row)),
          ),
        ]
      : data.maps && note("The page holds feature maps only for a few leading relations."),
  ];
}
