// The test inputs: lists to step through, and what each class's ideal makes of one of them.

const KINDS = {
  all: `All ${TESTED} inputs`,
  counterexamples: "Counterexamples to coverage or purity",
  uncovered: "Outside their own code",
  shared: `In another ${CLASS}'s code`,
  exact: "In their own code alone",
  wrong: "Misclassified",
};
const STRIP = 10;

const asView = (id) => ({ kind: "input", id });
const inputsOf = remembered((kind) =>
  HELD.filter((id) => kind === "all" || tests.kinds[kind]?.[id]).map(asView),
);
const totalOf = (kind) => (kind === "all" ? tests.total : tests.counts[kind]);
const firstOf = (list) => ({ ...inputsOf(list)[0], settings: { list } });
const misclassified = (id) => tests.kinds.wrong?.[id] === 1;

function kindOf({ id, settings: { list, from } }) {
  return !from && Object.hasOwn(KINDS, list) && tests.kinds[list]?.[id] ? list : "all";
}

function inputSequence(current) {
  const kind = kindOf(current);
  return { title: KINDS[kind].toLowerCase(), items: inputsOf(kind), total: totalOf(kind) };
}

// Some of `total` inputs, of which those with a picture come first.
const inputList = (key, which, ids, total) => ({
  key,
  title: [`${TESTED} inputs`, which],
  which,
  items: [...ids].sort((a, b) => tests.drawn[b] - tests.drawn[a]).map(asView),
  total,
});

function inputButton(id, target) {
  const label = `${TESTED} input ${tests.index[id]}${misclassified(id) ? ", misclassified" : ""}`;
  const own = CLASSLESS ? "" : `, ${HAVING[data.ownBy]} ${classes[tests.predicted[id]].name}`;
  const values = pictureOf(id);
  return el(
    `button.thumbnail.${misclassified(id) ? "wrong" : ""}`,
    {
      title: label + own,
      "data-key": `input ${id}`,
      "aria-pressed": view.kind === "input" && view.id === id,
      onclick: () => show(target(), view.kind === "input"),
    },
    values
      ? thumbnail(values, label)
      : el(
          "span.picture.tile",
          String(tests.index[id]),
          !CLASSLESS && el("small", el("bdi", briefName(tests.predicted[id]))),
        ),
  );
}

function gallery(list) {
  const { key, which, items, total } = list;
  const draw = (item) => inputButton(item.id, () => within(list, item));
  return (
    total > 0 &&
    section(
      [`${capital(TESTED)} inputs`, which, " ", el("small", count(total))],
      items.length < total &&
        note(`The page holds ${count(items.length)} of these ${count(total)}.`),
      paged("div.gallery", key, items, draw, STRIP),
    )
  );
}

function picker(id) {
  const { items, at, source } = sequenceOf(view);
  const start = Math.max(0, Math.min(at - STRIP / 2 + 1, items.length - STRIP));
  const options = Object.keys(KINDS)
    .filter((kind) => totalOf(kind) !== undefined)
    .map((kind) => [kind, `${KINDS[kind]} (${count(totalOf(kind))})`, !inputsOf(kind).length]);
  if (source) options.unshift(["", "Choose another list", true]);
  function jump({ target }) {
    const found = tests.index.indexOf(target.valueAsNumber);
    target.setCustomValidity(found < 0 ? "The page holds no input with this index." : "");
    if (!target.reportValidity() || found === view.id) return;
    // Outside the list, Next must not fall back into it a few inputs later.
    const settings = items.some((item) => item.id === found) ? view.settings : {};
    show({ kind: "input", id: found, settings }, true);
  }
  const index = { type: "number", min: 0, value: tests.index[id], "data-key": "index" };
  return el(
    "div.picker",
    el(
      "div.controls",
      menu("List of inputs", options, source ? "" : kindOf(view), (kind) =>
        show(firstOf(kind), true),
      ),
      el("label", "Index ", el("input", { ...index, onchange: jump })),
    ),
    el(
      "div.gallery.strip",
      items
        .slice(start, start + STRIP)
        .map((item) => inputButton(item.id, () => ({ ...view, ...item }))),
    ),
  );
}

// Whether the input is a counterexample, and the reason, which its word lets a reader check.
function outcome(id) {
  const own = tests.predicted[id];
  const near = nearClasses(id);
  const covered = near.some(({ y, member }) => member && y === own);
  const rivals = near.filter(({ y, member }) => member && y !== own);
  const unlisted = tests.memberships[id] - covered - rivals.length;
  // Theorem 3.2 groups the inputs by predicted class, so codes by label say nothing about it.
  const aboutTheorem = data.by === "predicted";
  if (covered && !rivals.length) {
    return el(
      "p.outcome.holds",
      el("b", aboutTheorem ? "As Theorem 3.2 claims. " : "Covered. "),
      "Its word is in the code of ",
      classTitle(own),
      CLASSLESS ? "." : ", and in no other.",
    );
  }
  const failed = [!covered && "coverage", rivals.length && "purity"].filter(Boolean);
  return el(
    "p.outcome.refuted",
    el("b", `A counterexample to ${failed.join(" and ")}. `),
    !covered && [
      "No training input",
      having(data.by, own),
      " has its word. ",
      aboutTheorem && "That is a gap in the sample, not a fault in Theorem 3.2. ",
    ],
    rivals.length > 0 && [
      `Its word is ${covered ? "also " : ""}in the code of ${CLASS} `,
      separated(rivals.map(({ y }) => classLink(y))),
      unlisted > 0 && ` and ${count(unlisted)} more`,
      aboutTheorem ? ", so the converse in Theorem 3.2 fails here." : ".",
    ],
  );
}

function wayToTheCode(id) {
  const [own, flips, nearest] = [tests.predicted[id], flipsOf(id), tests.nearest[id]];
  if (nearest < 0)
    return note("No training input is", having(data.by, own), ", so that code is empty.");
  const witness = [
    `training input ${nearest}`,
    !CLASSLESS && [", which is", having(data.by, own)],
    ".",
  ];
  if (!flips.length) return el("p.flips", "It has the same word as ", witness);
  const turn = (state, label) => {
    const side = flips.filter((n) => fires(id, n) === state);
    return (
      side.length > 0 &&
      el("p.flips", el("span.titles", label), " ", separated(side.map(neuronLink)))
    );
  };
  return [
    el("p.flips", `Flip ${plural(flips.length, "neuron")} to reach the word of `, witness),
    turn(0, "Turn on"),
    turn(1, "Turn off"),
  ];
}

const brokenBy = (id, y) =>
  relationsOf(y).filter(
    ({ literals }) => literals.length <= data.complete && matches(id, literals),
  );

// The class whose relations the panel lists.
const examined = ({ id, settings }) =>
  nearClasses(id).find(({ y }) => String(y) === settings.class) ??
  nearClasses(id).find(({ y }) => y === tests.predicted[id]);

function inputLists(current) {
  const { id } = current;
  const { y } = examined(current);
  const name = `${TESTED} input ${tests.index[id]}`;
  const rules = PRESENT.flatMap((z) => rulesOf(z).filter(({ literals }) => matches(id, literals)));
  const broken = relationsOf(y).filter(({ literals }) => matches(id, literals));
  return [
    ruleList(`rules that match ${name}`, rules, true),
    relationList([`relations of `, classTitle(y), ` that ${name} breaks`], broken),
  ];
}

function whatItBreaks() {
  const { y, member, distance } = examined(view);
  const [, broken] = listsOf(view);
  const none = member
    ? "Nothing: its word is in this code, so every equation of the ideal holds."
    : distance < 0
      ? "This code is empty, so its ideal holds the equation 1 = 0."
      : `It breaks no relation of degree ${data.complete} or less. It is outside the code, so it breaks one of a higher degree.`;
  return [
    el("h3", "What it breaks in the code of ", classTitle(y)),
    broken.items.length ? relationTable(broken) : note(none),
  ];
}

function idealTable(id, detail) {
  const near = nearClasses(id);
  const farthest = largest(near.map(({ distance }) => distance)) || 1;
  function choose(chosen) {
    rows.forEach((row, k) => row.setAttribute("aria-pressed", near[k].y === chosen));
    amend({ class: chosen, "relations.shown": "" });
    detail.redraw();
  }
  const rows = near.map(({ y, member, distance }) =>
    el(
      `button.ideal.${y === tests.predicted[id] ? "own" : ""}`,
      { "aria-pressed": y === examined(view).y, onclick: () => choose(y) },
      el("span", className(y)),
      el(`span.${member ? "yes" : "no"}`, member ? "yes" : "no"),
      el(
        "span.value",
        distance < 0 ? "empty" : [meter(distance / farthest, "plain"), String(distance)],
      ),
      el("span.figure", count(brokenBy(id, y).length)),
    ),
  );
  return section(
    "Which ideals vanish on it",
    el(
      "div.ideal.titles",
      el("span", capital(CLASS)),
      el("span", "Vanishes"),
      el("span", "Flips to reach its code"),
      el("span.figure", `Relations broken (degree\u00a0≤\u00a0${data.complete})`),
    ),
    rows,
    note(
      near.length < classes.length &&
        `These are its own and the ${near.length - 1} nearest of ${count(classes.length)} codes. `,
      !CLASSLESS && "Choose a row to see what breaks. ",
      data.verdicts[0].status === "undecided" &&
        "These answers are by lookup alone: the algebra did not finish.",
    ),
  );
}

function inputPanel({ id }) {
  const values = pictureOf(id);
  const [rules] = listsOf(view);
  const detail = live(whatItBreaks);
  const predicted = data.ownBy === "predicted" && el("b", className(tests.predicted[id]));
  const label = tests.labels && el("b", className(tests.labels[id]));
  return [
    picker(id),
    heading(
      [
        `${capital(TESTED)} input ${tests.index[id]}`,
        misclassified(id) && el("span.badge.refuted", "misclassified"),
      ],
      [predicted && ["The model says ", predicted, ". "], label && ["Its label is ", label, "."]],
    ),
    el(
      "div.specimen",
      values && data.input.image && image(values, false, "the input"),
      el(
        "div",
        outcome(id),
        el(
          "div.spelled",
          el("span.titles", "Its word"),
          wordPicture(WORD.map((n) => fires(id, n)).join("")),
        ),
      ),
    ),
    data.input &&
      !values &&
      note(
        `The page has pictures of only ${plural(PICTURE_ROWS.size, "input")}, and not of this one.`,
      ),
    withheld(),
    section("The nearest word in its own code", wayToTheCode(id)),
    data.rules &&
      section(
        "Rules that match it",
        rules.items.length ? ruleTable(rules) : note("No rule matches it."),
      ),
    values &&
      !data.input.image &&
      section("Its values", featureTable([{ title: "Value", values }])),
    idealTable(id, detail),
    el("section.broken", detail),
  ];
}
