// The table of coverage against purity, with the overlap of the classes under the chosen rule.

function ruleName({ degree, radius }) {
  if (degree !== null) return `Relations of degree ≤ ${degree}`;
  return radius ? `Within distance ${radius} of the code` : "The full ideal";
}

const TRADEOFF_SETTINGS = ["layers", "row", "pairs.shown"];
const OWN = { predicted: "predicted class", label: "label", all: "code" }[data.ownBy];

// With many classes, only the largest overlaps are listed.
function overlapList({ largest: pairs, overlaps }) {
  const draw = ([y, z, part]) =>
    el(
      "li",
      link(
        { kind: "compare", id: y, place: z },
        `${capital(CLASS)} `,
        className(z),
        ` accepts ${count(part)} of the ${plural(classes[y].tests, "input")}`,
        having(data.ownBy, y),
      ),
    );
  if (!overlaps) return note(`No ${CLASS} accepts an input that is not its own.`);
  return [
    paged("ul.pairs", "pairs", pairs, draw, 8),
    pairs.length < overlaps &&
      note(`These are the ${pairs.length} largest of ${count(overlaps)} overlaps.`),
  ];
}

function overlapTable(rule) {
  const small = PRESENT.length <= 12;
  // Long names cannot head a narrow column, so then the rows are numbered to match.
  const long = PRESENT.some((y) => classes[y].name.length > 3);
  const head = (y, k, scope) =>
    el(
      "th",
      { scope, title: classes[y].name },
      long && (small || scope === "row") && el("small", `${k + 1} `),
      (scope === "row" || (small && !long)) && className(y),
    );
  const cell = (y, z) => {
    const [part, whole] = [rule.overlap[PRESENT.indexOf(y)][PRESENT.indexOf(z)], classes[y].tests];
    const share = part / (whole || 1);
    const title = `${CLASS} ${classes[z].name} accepts ${count(part)} of the ${plural(whole, "input")} ${HAVING[data.ownBy]} ${classes[y].name}`;
    const rounded =
      part === whole ? "100" : share < 0.01 ? "<1" : fixed(Math.min(99, 100 * share), 0);
    return el(
      `td.${y === z ? "own" : "other"}.${share > 0.6 ? "dark" : ""}`,
      { title, style: `--level: ${share}` },
      small && part > 0 && rounded,
    );
  };
  return [
    el(
      `table.overlap.${small ? "" : "dense"}`,
      el(
        "tr",
        el("td", { style: long ? "width: 38%" : null }),
        PRESENT.map((z, k) => head(z, k, "col")),
      ),
      PRESENT.map((y, k) =>
        el(
          "tr",
          head(y, k, "row"),
          PRESENT.map((z) => cell(y, z)),
        ),
      ),
    ),
    note(
      `Each row has the inputs of one ${OWN}, and each column the percentage of them that one ${CLASS}'s code accepts. Coverage is 100 on the diagonal, and purity is nothing off it.`,
    ),
  ];
}

const rowName = ({ degree, radius }) =>
  degree ? `degree${degree}` : radius ? `distance${radius}` : "";

function tradeoffTable(rules) {
  const chosen = () => rules.find((rule) => rowName(rule) === view.settings.row) ?? rules[0];
  const overlap = live(() => [
    el("p.titles", `Overlap: ${ruleName(chosen()).toLowerCase()}`),
    (chosen().overlap ? overlapTable : overlapList)(chosen()),
  ]);
  const buttons = rules.map((rule) =>
    el(
      "button.link",
      { "aria-pressed": rule === chosen(), onclick: () => choose(rule) },
      ruleName(rule),
    ),
  );
  function choose(rule) {
    amend({ row: rowName(rule) });
    buttons.forEach((button, k) => button.setAttribute("aria-pressed", rules[k] === rule));
    overlap.redraw();
    overlap.scrollIntoView({ block: "nearest" }); // on a phone it lies below the table
  }
  const columns = CLASSLESS
    ? { covered: "by the code" }
    : { covered: `by its own ${OWN}`, shared: "by another", exact: "by its own alone" };
  return el(
    "div.pair.wide",
    el(
      "table.rules",
      el(
        "tr",
        el("th", "A code accepts by"),
        Object.entries(columns).map(([name, meaning]) =>
          el("th", { scope: "col" }, capital(name), el("small", meaning)),
        ),
      ),
      rules.map((rule, k) =>
        el(
          "tr",
          el("th", { scope: "row" }, buttons[k]),
          Object.keys(columns).map((name) =>
            el(
              "td",
              { title: `${count(rule[name])} of ${count(tests.total)}` },
              el(
                "span.value",
                meter(rule[name] / tests.total, name),
                percent(rule[name], tests.total),
              ),
            ),
          ),
        ),
      ),
    ),
    !CLASSLESS && overlap,
  );
}

function revealTradeoff() {
  if (!data.tradeoff) return;
  byId("tradeoff").scrollIntoView({ block: "start" });
  byId("tradeoff").querySelector(".pair > div")?.scrollIntoView({ block: "nearest" });
  byId("tradeoff").querySelector(".rules [aria-pressed=true]").focus();
}

function drawTradeoff() {
  if (!data.tradeoff) return put(byId("tradeoff"), outOfTime("trade-off"));
  const nameOf = ({ layers }) => layers.join("-");
  const firsts = data.tradeoff.filter((rule) => !rowName(rule));
  const chosen = () =>
    nameOf(firsts.find((rule) => nameOf(rule) === view.settings.layers) ?? firsts[0]);
  const table = live(() =>
    tradeoffTable(data.tradeoff.filter((rule) => nameOf(rule) === chosen())),
  );
  const options = firsts.map((rule) => [
    nameOf(rule),
    [
      rule.layers.length > 1
        ? `Layers ${rule.layers.join(", ")}`
        : el("bdi", layerName(rule.layers[0])),
      " ",
      el("small", plural(rule.neurons, BIT)),
    ],
  ]);
  put(
    byId("tradeoff"),
    el("h2", CLASSLESS ? "Coverage with some slack" : "The trade-off between coverage and purity"),
    note(
      "The full ideal accepts only words that it has seen. Fewer layers, fewer relations or some slack let a code accept more of its own inputs",
      !CLASSLESS && ", and more of the others' too",
      `. Counted on the ${plural(tests.total, `${TESTED} input`)}`,
      CLASSLESS ? "." : "; choose a row to see which classes overlap.",
    ),
    choices(options, chosen(), (layers) => {
      amend({ layers });
      table.redraw();
    }),
    table,
  );
}
