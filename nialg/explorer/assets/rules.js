// Rules: as rows of a list, and one at a time in the panel.

const BRIEF = 8; // intervals of a rule in a list
const LONG = 40; // and in a panel, until the reader asks for all

// With `linked`, each neuron is a link. Past `most` intervals, the others are only counted.
function condition(literals, linked = false, most = BRIEF) {
  if (data.graded && literals.length) return intervalCondition(literals, linked, most);
  const spell = linked ? neuronLink : neuronLabel;
  const clause = (sign, one, several) => {
    const side = literals.filter((literal) => literal * sign > 0).map(neuronOf);
    return side.length > 0 && [listed(side.map(spell)), side.length > 1 ? several : one];
  };
  const [on, off] = [clause(1, " fires", " fire"), clause(-1, " is silent", " are silent")];
  return on || off
    ? ["If ", on, on && off && (literals.length > 2 ? ", and " : " and "), off]
    : ["Always"];
}

// A proof is about what the model says, even where the codes are those of labels.
const conclusion = (y, kind) => [
  data.by === "label" && kind === "rule" ? "the label is " : "the model says ",
  className(y),
];
const STANDING = { proved: "Proved for every input", rule: "Only observed" };
const recordOf = (kind) => (kind === "proved" ? data.proofs.rules : data.rules);

function ruleStatement(literals, y, kind) {
  let most = LONG;
  function showAll() {
    most = Infinity;
    statement.redraw();
    statement.querySelector("button").focus();
  }
  const statement = live(() => [
    el(
      `p.outcome.${kind === "proved" ? "holds" : "undecided"}`,
      el("b", `${STANDING[kind]}. `),
      condition(literals, true, most),
      ", ",
      conclusion(y, kind),
      ".",
    ),
    data.graded &&
      intervalsOf(literals).length > most + 1 &&
      el("p.more", el("button.link", { onclick: showAll }, "Show all its intervals")),
  ]);
  statement.className = "ruling";
  return statement;
}

const ruleList = (title, items, withClass = false) => ({
  key: "rules",
  noun: "rule",
  title,
  items,
  withClass,
  orders: [
    ["support", "Most inputs first", (rule) => -rule.support - (rule.kind === "proved") * TRAINED],
    ["short", "Shortest first", (rule) => rule.literals.length],
    ["errors", "Most errors first", (rule) => rule.right - rule.matched],
  ],
  search: searchedRules,
});

function matchingRules(id) {
  const rules = PRESENT.flatMap((y) =>
    allRulesOf(y).filter(({ literals }) => matches(id, literals)),
  );
  return ruleList(`rules that match ${exampleName(id)}`, rules, true);
}

function matchingSection(rules) {
  const missing = ["proved rules", "observed rules"].filter(lacks).map(outOfTime);
  if (!data.rules && !missing.length) return null;
  const none = !missing.length && note("No rule matches it.");
  return section("Rules that match it", rules.items.length ? ruleTable(rules) : none, missing);
}

const classRules = (y) => ruleList(["rules of ", classTitle(y)], rulesOf(y));

const provedRules = (y) => ({
  ...ruleList(["proved rules of ", classTitle(y)], provedOf(y)),
  key: "proved",
  noun: "proved rule",
});

const ruleTable = (list) =>
  listing(list, {
    lead: `No ${list.key === "proved" ? "" : "training "}input is an exception`,
    first: 3,
    label: ({ id, literals, kind }) =>
      el(
        "span.statement",
        el("span", condition(literals), list.withClass && [", ", conclusion(id, kind)]),
        el(`small.standing.${kind === "proved" ? "holds" : "undecided"}`, STANDING[kind]),
      ),
    columns: [
      ["Training inputs", ({ support }) => count(support)],
      data.heldOut && ["Test inputs", ({ matched }) => count(matched)],
      data.heldOut && [
        data.rules?.judgedBy === "label" && list.key === "rules"
          ? "Of those, right"
          : "Model agrees",
        ({ right, matched }) => percent(right, matched),
      ],
    ].filter(Boolean),
  });

function ruleSection(y) {
  if (!data.rules) return outOfTime("observed rules");
  const { length } = rulesOf(y);
  if (!length) return note(`It has no rule: another ${CLASS} shares each of its words.`);
  return [
    note(
      `${plural(length, "rule")}. On the training inputs, whenever one matches, `,
      conclusion(y, "rule"),
      ". Other inputs may be exceptions.",
    ),
    ruleTable(classRules(y)),
  ];
}

function provedSection(y) {
  if (lacks("proved rules")) return section("Proved rules", outOfTime("proved rules"));
  const { length } = provedOf(y);
  const text = `${plural(length, "rule")}. Whenever one matches, the last layer alone gives this class, whatever the input.`;
  return section(
    "Proved rules",
    length ? [note(text), ruleTable(provedRules(y))] : note("No rule was proved for it."),
  );
}

function ruleLists({ kind, id: y, place }) {
  const { literals, matched, right } = ROWS_OF[kind](y)[place];
  const { judgedBy } = recordOf(kind);
  const truth = judgedBy === "label" ? examples.labels : examples.predicted;
  const matching = HELD.filter((input) => matches(input, literals));
  const side = (inside) => matching.filter((input) => (truth[input] === y) === inside);
  return [
    inputList("errors", [notHaving(judgedBy, y), " that match it"], side(false), matched - right),
    inputList("right", [having(judgedBy, y), " that match it"], side(true), right),
  ];
}

function rulePanel({ kind, id: y, place }) {
  const { literals, support, matched, right } = ROWS_OF[kind](y)[place];
  const own = link({ kind: "class", id: y }, classTitle(y));
  return [
    heading(
      [kind === "proved" ? "A proved rule of " : "A rule of ", classTitle(y)],
      kind === "proved"
        ? [
            "In the last layer, ",
            own,
            " wins at the worst corner of these intervals, and so in all of them.",
          ]
        : ["It was read off the training inputs of ", own, ", and is not proved for every input."],
    ),
    ruleStatement(literals, y, kind),
    facts(
      [count(support), "training inputs match it, with no exception"],
      data.heldOut && [count(matched), "test inputs match it"],
      data.heldOut && [
        percent(right, matched),
        ["of those are", having(recordOf(kind).judgedBy, y)],
      ],
    ),
    listsOf(view).map(gallery),
  ];
}
