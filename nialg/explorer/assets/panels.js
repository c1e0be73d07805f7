// The panels of a class and of a neuron.

// Bars are on the scale of the largest weight between the same two layers.
function connections(title, edges, end) {
  if (!edges.length) return null;
  const name = ({ gap, source, target }) => {
    if (end === "target" && gap === DEPTH)
      return link({ kind: "class", id: target }, "output ", className(target));
    const [layer, unit] = end === "target" ? [gap + 1, target] : [gap, source];
    return layer in FIRST ? neuronLink(FIRST[layer] + unit) : el("bdi", valueName(unit));
  };
  const named = end === "source" ? edges[0].gap === 0 : edges[0].gap === DEPTH;
  const scaled = edges[0].gap === 0 && data.input?.deviation;
  const perUnit = ({ source, weight }) =>
    scaled && el("small.unit", `${signed(weight / data.input.deviation[source])} per unit`);
  return el(
    "div",
    { style: named ? "--name: 9.5em" : null },
    el("p.titles", title, scaled && ", per standard deviation of the feature"),
    edges
      .slice(0, 6)
      .map((edge) =>
        el(
          "div.connection",
          el("span", name(edge), perUnit(edge)),
          signedMeter(edge.weight / Math.abs(data.weights.edges[edge.gap].weights[0])),
          el("span", signed(edge.weight)),
        ),
      ),
  );
}

function valueName(unit) {
  const { names, pixels, image: shape } = data.input;
  if (names ?? pixels) return (names ?? pixels)[unit];
  const colour = shape[2] === 3 && ["red", "green", "blue"][data.weights.positions[unit] % 3];
  return `${colour || "pixel"} ${pixelOf(unit).join(", ")}`;
}

function neuronLists({ id }) {
  const side = (state) => HELD.filter((input) => fires(input, id) === state);
  const containing = (rows) => PRESENT.flatMap((y) => rows(y).filter((row) => mentions(row, id)));
  const silent = tests.total - tests.firing[id];
  return [
    inputList("fires", [" on which ", neuronLabel(id), " fires"], side(1), tests.firing[id]),
    inputList("silent", [" on which ", neuronLabel(id), " is silent"], side(0), silent),
    ruleList(["rules with ", neuronLabel(id)], containing(allRulesOf), true),
    relationList(["relations with ", neuronLabel(id)], containing(relationsOf), true),
  ];
}

function neuronSequence(current) {
  const found = GRID ? foundNeurons(current) : [];
  const ids = found.includes(current.id) ? found : range(neurons.length);
  const title = ids.length < neurons.length ? `${BIT}s that match the search` : `${BIT}s`;
  return { title, items: ids.map((n) => ({ kind: "neuron", id: n })) };
}

function neuronPanel({ id }) {
  const { layer, unit, name, variable: number, threshold } = neurons[id];
  const state = stateOf(id);
  const [firing, silent, rules, relations] = listsOf(view);
  const mapped = data.maps?.rows[`neuron/${id}`] >= 0;
  const images = layer === 1 && data.weights?.images;
  const wiring = [
    connections("From", weightsAt(layer - 1, "targets", unit), "source"),
    connections("To", weightsAt(layer, "sources", unit), "target"),
  ].filter(Boolean);
  const place = layer
    ? [el("bdi", layerName(layer)), `, unit ${unit}`]
    : ["Input value ", el("bdi", data.input?.names?.[unit] ?? String(unit))];
  return [
    heading(
      [
        `${capital(BIT)} `,
        name === null ? neuronLabel(id) : el("bdi", neuronName(id)),
        state !== "varies" && el("span.badge", state),
      ],
      [
        place,
        number
          ? name !== null && [". Its variable is ", variable(number)]
          : ". It is not part of the word",
        ".",
      ],
    ),
    facts(
      threshold !== null && [
        decimal(threshold),
        `threshold: its weighted input must ${data.strict ? "exceed" : "reach"} this`,
      ],
      [percent(firings(id), TRAINED), `of ${plural(TRAINED, "training input")} make it fire`],
    ),
    state !== "varies" &&
      note(
        `It is ${state} on the training inputs. Some other input may ${state === "dead" ? "fire" : "silence"} it.`,
      ),
    mapped &&
      section(
        "What it responds to",
        featureMaps(
          `neuron/${id}`,
          ["Fires", "Silent"],
          images && { title: "Weights", values: picture(images, unit), isSigned: true },
        ),
      ),
    gallery(firing),
    gallery(silent),
    data.input && !mapped && note(NO_MAPS),
    !CLASSLESS &&
      section(
        `Firing rate by ${data.by === "label" ? "label" : "predicted class"}`,
        classBars(firingByClass(id)),
      ),
    wiring.length > 0 && section("Strongest connections", el("div.pair", wiring)),
    rules.items.length > 0 && section("Rules it takes part in", ruleTable(rules)),
    number &&
      section(
        "Relations it takes part in",
        relations.items.length
          ? relationTable(relations)
          : data.relations
            ? note(`It is in no relation of degree ${data.complete} or less.`)
            : outOfTime("relations"),
      ),
  ];
}

function stabilisation(each) {
  const confirmed =
    each.status === "holds" ? "" : " These counts were not confirmed by the algebra.";
  return el(
    "div.pair",
    growthCurve(each),
    note(
      el(
        "b",
        each.unseen_estimate === null
          ? "Positions are not independent, so the chance of a new word is not estimated"
          : `One more input brings a new word with an estimated chance of ${percent(each.unseen_estimate)}`,
      ),
      each.unseen_bound === null
        ? ". "
        : ` (at most ${each.atMost}, with ${Math.round(100 * each.confidence)}% confidence, if the test inputs are fresh draws). `,
      `The last new word came at input ${count(each.index)} of ${count(each.inputs)}. `,
      "On the dashed line, every input brings a new word.",
      confirmed,
    ),
  );
}

function decisionRule(y) {
  if (data.weights?.lowestWins)
    return note("The lowest output wins, so a negative weight speaks for the class.");
  const threshold = data.weights?.outputThreshold ?? null;
  if (threshold === null) return null;
  return note(
    `Chosen when the one output is ${y ? "at least" : "below"} ${decimal(Math.abs(threshold) < 1e-300 ? 0 : threshold)}.`,
  );
}

function classSequence({ id }) {
  const ids = MANY_CLASSES && PRESENT.includes(id) ? OFFERED : range(classes.length);
  const all = data.by === "label" ? "labels" : "classes";
  const title = CLASSLESS ? "code" : ids.length < classes.length ? `${all} that have inputs` : all;
  return { title, items: ids.map((y) => ({ kind: "class", id: y })) };
}

function classLists({ id, settings }) {
  const own = HELD.filter((input) => examples.predicted[input] === id);
  return [
    classRules(id),
    classRelations(id, settings),
    inputList("inputs", having(data.ownBy, id), own, classes[id].tests),
    provedRules(id),
  ];
}

// A button for each class, or a menu if they are many.
function classChooser(id) {
  const open = (y) => show({ ...view, id: y }, true);
  if (sum(classes.map(({ name }) => name.length + 3)) > 60)
    return el("div.controls", classMenu("Class", id, open));
  const button = (_, y) =>
    el(
      "button",
      { "aria-pressed": y === id, "data-key": `class ${y}`, onclick: () => open(y) },
      className(y),
    );
  return el("div.choices", { role: "group", "aria-label": "Classes" }, classes.map(button));
}

function classPanel({ id }) {
  const each = classes[id];
  const edges = weightsAt(DEPTH, "targets", id).slice(0, 6);
  const incoming = [
    ["Positive", 1],
    ["Negative", -1],
  ].map(([title, sign]) =>
    connections(
      title,
      edges.filter(({ weight }) => weight * sign > 0),
      "source",
    ),
  );
  const rule = decisionRule(id);
  return [
    !CLASSLESS && classChooser(id),
    heading(CLASSLESS ? "All inputs" : [`${capital(CLASS)} `, className(id)], [
      `Its code comes from the ${plural(each.inputs, "training input")}`,
      having(data.by, id),
      ".",
    ]),
    facts(
      [count(each.words), `${each.words === 1 ? "word" : "words"} in its code`],
      [each.basis === null ? "–" : count(each.basis), "equations in its Gröbner basis"],
      [
        percent(each.covered, each.tests),
        [`of ${plural(each.tests, `${TESTED} input`)}`, having(data.ownBy, id), " are in the code"],
      ],
    ),
    each.words
      ? [
          data.proofs && provedSection(id),
          (data.rules || lacks("observed rules")) && section("Observed rules", ruleSection(id)),
          section("Relations among its neurons", relationSection(id)),
          data.input &&
            !CLASSLESS &&
            section(
              "What sets it apart",
              featureMaps(`class/${id}`, [`This ${CLASS}`, "The others"]),
            ),
        ]
      : note("Its code is empty, so its ideal holds 1 and vanishes nowhere."),
    gallery(listsOf(view)[2]),
    each.generators?.length > 0 &&
      section(
        "Its Gröbner basis (lex, modulo 2)",
        el(
          "ul.basis",
          each.generators.map((text) => el("li", typeset(text))),
        ),
      ),
    each.words > 0 && [
      each.commonest.length > 0 &&
        section(
          "Commonest words",
          el(
            "ul.words",
            each.commonest.map(([word, times]) =>
              el("li", wordPicture(word), el("span", plural(times, "input"))),
            ),
          ),
        ),
      section("Has the code stopped growing?", stabilisation(each)),
    ],
    edges.length ? section("Strongest connections", el("div.pair", incoming), rule) : rule,
  ];
}
