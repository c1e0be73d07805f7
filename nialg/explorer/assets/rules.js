// Rules: as rows of a list, and one at a time in the panel.

function condition(literals, spell = neuronLabel) {
  const clause = (sign, one, several) => {
    const side = literals.filter((literal) => literal * sign > 0).map(neuronOf);
    return side.length > 0 && [listed(side.map(spell)), side.length > 1 ? several : one];
  };
  const [on, off] = [clause(1, " fires", " fire"), clause(-1, " is silent", " are silent")];
  return on || off
    ? ["If ", on, on && off && (literals.length > 2 ? ", and " : " and "), off]
    : "Always";
}

const conclusion = (y) => [data.by === "label" ? "the label is " : "the model says ", className(y)];

const ruleList = (title, items, withClass = false) => ({
  key: "rules",
  noun: "rule",
  title,
  items,
  withClass,
  orders: [
    ["support", "Most inputs first", (rule) => -rule.support],
    ["short", "Shortest first", (rule) => rule.literals.length],
    ["errors", "Most errors first", (rule) => rule.right - rule.matched],
  ],
  text: ({ id, literals }) =>
    [condition(literals, neuronWords), withClass && ` ${classWords(id)}`]
      .flat(Infinity)
      .filter(Boolean)
      .join(""),
});

const classRules = (y) => ruleList(["rules of ", classTitle(y)], rulesOf(y));

const ruleTable = (list) =>
  listing(list, {
    lead: "No training input is an exception",
    first: 3,
    label: ({ id, literals }) =>
      el(
        "span.statement",
        el("span", condition(literals), list.withClass && [", ", conclusion(id)]),
      ),
    columns: [
      ["Training inputs", ({ support }) => count(support)],
      data.heldOut && ["Test inputs", ({ matched }) => count(matched)],
      data.heldOut && [
        data.rules.judgedBy === "label" ? "Of those, right label" : "Model agrees",
        ({ right, matched }) => percent(right, matched),
      ],
    ].filter(Boolean),
  });

function ruleSection(y) {
  const { length } = rulesOf(y);
  if (!length) return note(`It has no rule: another ${CLASS} shares each of its words.`);
  return [
    note(
      `${plural(length, "rule")}. On the training inputs, whenever one matches, `,
      conclusion(y),
      ".",
    ),
    ruleTable(classRules(y)),
  ];
}

function ruleLists({ id: y, place }) {
  const { literals, matched, right } = rulesOf(y)[place];
  const { judgedBy } = data.rules;
  const truth = judgedBy === "label" ? tests.labels : tests.predicted;
  const matching = HELD.filter((input) => matches(input, literals));
  const side = (inside) => matching.filter((input) => (truth[input] === y) === inside);
  return [
    inputList("errors", [notHaving(judgedBy, y), " that match it"], side(false), matched - right),
    inputList("right", [having(judgedBy, y), " that match it"], side(true), right),
  ];
}

function rulePanel({ id: y, place }) {
  const { literals, support, matched, right } = rulesOf(y)[place];
  return [
    heading(
      ["A rule of ", classTitle(y)],
      [
        "It was read off the training inputs of ",
        link({ kind: "class", id: y }, classTitle(y)),
        ", and is not proved for every input.",
      ],
    ),
    el("p.outcome.undecided", condition(literals, neuronLink), ", ", conclusion(y), "."),
    facts(
      [count(support), "training inputs match it, with no exception"],
      data.heldOut && [count(matched), "test inputs match it"],
      data.heldOut && [percent(right, matched), ["of those are", having(data.rules.judgedBy, y)]],
    ),
    listsOf(view).map(gallery),
  ];
}
