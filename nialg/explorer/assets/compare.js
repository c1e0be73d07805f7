// Two classes side by side, with the neurons that separate them first.

const gapOf = (n, y, z) => firingRate(n, y) - firingRate(n, z);

function compareLists({ id: y, place: z }) {
  const gap = ({ id }) => gapOf(id, y, z);
  const list = {
    key: "neurons",
    noun: "neuron",
    title: ["neurons, ", className(y), " against ", className(z)],
    items: range(neurons.length).map((id) => ({ kind: "neuron", id })),
    search: (items, query) => searched(items, query, ({ id }) => neuronText(id)),
    orders: [
      ["gap", "Largest gap first", (item) => -Math.abs(gap(item))],
      ["first", "For the first class", (item) => -gap(item)],
      ["second", "For the second class", gap],
      ["number", "In order", ({ id }) => id],
    ],
  };
  return [list];
}

// The class that comes second when `y` is compared.
const rivalOf = (y) =>
  OFFERED.find((z) => z > y && !MANY_CLASSES) ?? OFFERED.find((z) => z !== y) ?? y;

// The comparison that goes with a view: for an input, its class against its label or a chosen row.
function comparisonFor(current) {
  if (current.kind === "neuron") return comparisonFor(viewAt(visited.class ?? ""));
  const y = isExample(current) ? examples.predicted[current.id] : current.id;
  const rivals = isExample(current)
    ? [current.kind === "input" ? examined(current).y : y, examples.labels[current.id]]
    : [];
  const left = visited.compare && viewAt(visited.compare);
  const z = rivals.find((rival) => rival >= 0 && rival !== y);
  if (z === undefined && left?.id === y) return left;
  return { kind: "compare", id: y, place: z ?? rivalOf(y) };
}

function balanceSection(y, z) {
  const [first, second] = [y, z].map((own) => balanceOf(`class/${own}`));
  if (!first || !second) return data.input && !data.maps && note(NO_MAPS);
  const columns = [
    [`${capital(CLASS)} ${briefName(y)}`, first],
    [`${capital(CLASS)} ${briefName(z)}`, second],
    ["Difference", first.map((value, k) => value - second[k])],
  ].map(([title, values]) => ({ title, values, isSigned: true }));
  return section(
    "Their balance maps",
    data.input.image ? mapFigures(columns) : featureTable(columns),
    note(
      `Each is the ${CLASS}'s mean input minus that of all the others. In the difference, `,
      el("b.positive", "red"),
      " speaks for the first and ",
      el("b.negative", "blue"),
      " for the second.",
    ),
  );
}

function comparePanel({ id: y, place: z }) {
  const side = (own, label, choose) => {
    const { inputs, words, covered, tests: total } = classes[own];
    const mean = meanOf(`class/${own}`);
    const [best] = arranged(classRules(own), {});
    return el(
      "div.side",
      classMenu(label, own, (next) => show({ ...view, ...choose(next) }, true)),
      el(
        "div.specimen",
        mean && thumbnail(mean, "its mean input"),
        note(
          `${plural(inputs, "training input")}, ${plural(words, "word")}, ${plural(rulesOf(own).length, "rule")}. `,
          total > 0 && [
            `${percent(covered, total)} of the ${TESTED} inputs`,
            having(data.ownBy, own),
            " are in its code.",
          ],
        ),
      ),
      best && note(link(best, "Its widest observed rule:"), " ", condition(best.literals), "."),
    );
  };
  const rate = (own) => [
    el("bdi.name", briefName(own)),
    ({ id }) => percent(firingByClass(id)[own], classes[own].inputs),
  ];
  const comparable = classes[y].inputs && classes[z].inputs;
  return [
    heading(
      [`${capital(CLASS)} `, className(y), " against ", className(z)],
      `On the training inputs that are ${HAVING[data.by]} each.`,
    ),
    el(
      "div.sides",
      side(y, "First class", (id) => ({ id })),
      side(z, "Second class", (place) => ({ place })),
    ),
    balanceSection(y, z),
    section(
      "How often each neuron fires",
      comparable
        ? listing(listsOf(view)[0], {
            lead: "Neuron",
            first: 12,
            label: ({ id }) => el("span.gap", neuronLabel(id), signedMeter(gapOf(id, y, z))),
            columns: [
              rate(y),
              rate(z),
              ["Gap, in points", ({ id }) => signed(Number(fixed(100 * gapOf(id, y, z), 1)))],
            ],
          })
        : note("One of the two has no training input."),
    ),
  ];
}
