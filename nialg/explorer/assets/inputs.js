// The test inputs: lists to step through, and what each class's ideal makes of one of them.

const KINDS = {
  all: `All ${TESTED} inputs`,
  counterexamples: "Counterexamples to coverage or purity",
  uncovered: "Outside their own code",
  shared: `In another ${CLASS}'s code`,
  exact: "In their own code alone",
  clashing: "With the word of a test input of another class",
  decided: "With a proved reason",
  undecided: "With no proved reason",
  wrong: "Misclassified",
};

const inputsOf = remembered((kind) =>
  HELD.filter((id) => kind === "all" || tests.kinds[kind]?.[id]).map(asView),
);
const totalOf = (kind) => (kind === "all" ? tests.total : tests.counts[kind]);
const firstOf = (list) => ({ ...inputsOf(list)[0], settings: { list } });

function kindOf({ id, settings: { list, from } }) {
  return !from && Object.hasOwn(KINDS, list) && tests.kinds[list]?.[id] ? list : "all";
}

function inputSequence(current) {
  const kind = kindOf(current);
  return { title: KINDS[kind].toLowerCase(), items: inputsOf(kind), total: totalOf(kind) };
}

function picker(id) {
  const { items, at, source } = sequenceOf(view);
  const start = Math.max(0, Math.min(at - STRIP / 2 + 1, items.length - STRIP));
  const options = Object.keys(KINDS)
    .filter((kind) => totalOf(kind) !== undefined)
    .map((kind) => [kind, `${KINDS[kind]} (${count(totalOf(kind))})`, !inputsOf(kind).length]);
  if (source) options.unshift(["", "Choose another list", true]);
  function jump({ target }) {
    const found = testedAt(target.valueAsNumber);
    target.setCustomValidity(found < 0 ? "The page holds no input with this index." : "");
    if (!target.reportValidity() || found === view.id) return;
    // Outside the list, Next must not fall back into it a few inputs later.
    const settings = items.some((item) => item.id === found) ? view.settings : {};
    show({ kind: "input", id: found, settings }, true);
  }
  const index = { type: "number", min: 0, value: examples.index[id], "data-key": "index" };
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
        .map((item) => inputButton(item.id, () => show({ ...view, ...item }, true))),
    ),
  );
}

// Whether the input is a counterexample, and the reason, which its word lets a reader check.
function outcome(id) {
  const own = examples.predicted[id];
  const near = nearClasses(id);
  const covered = near.some(({ y, member }) => member && y === own);
  const rivals = near.filter(({ y, member }) => member && y !== own);
  const unlisted = tests.memberships[id] - covered - rivals.length;
  // Theorem 3.2 groups the inputs by predicted class, so codes by label say nothing about it.
  const aboutTheorem = data.by === "predicted";
  if (tests.kinds.clashing?.[id] && !rivals.length) {
    const clash = "A test input of another class has the same word.";
    return el("p.outcome.refuted", el("b", "A counterexample to purity. "), clash);
  }
  if (covered && !rivals.length) {
    return el(
      "p.outcome.holds",
      el("b", aboutTheorem ? "As Theorem 3.2 claims. " : "Covered. "),
      "Its word is in the code of ",
      classTitle(own),
      CLASSLESS ? "." : ", and in no other.",
    );
  }
  const more = unlisted > 0 ? [`${count(unlisted)} more`] : [];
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
      listed([...rivals.map(({ y }) => classLink(y)), ...more]),
      aboutTheorem ? ", so the converse in Theorem 3.2 fails here." : ".",
    ],
  );
}

function wayToTheCode(id) {
  const [own, flips, nearest] = [examples.predicted[id], flipsOf(id), tests.nearest[id]];
  if (nearest < 0)
    return note("No training input is", having(data.by, own), ", so that code is empty.");
  const witness = [exampleLink(nearest), !CLASSLESS && [", which is", having(data.by, own)], "."];
  const shown =
    isShown(nearest) &&
    nearest !== id &&
    inputButton(nearest, () => show(asView(nearest)), Boolean(examples.texts));
  const beside = (...text) =>
    el(`div.nearest.${examples.texts ? "quotes" : ""}`, shown, el("div", text));
  if (!flips.length) return beside(el("p.flips", "It has the same word as ", witness));
  const turn = (state, label) => {
    const side = flips.filter((n) => fires(id, n) === state);
    const links = paged("span.names", `flips${state}`, side, neuronLink, 12);
    return side.length > 0 && el("div.flips", el("span.titles", label), " ", links);
  };
  return beside(
    el("p.flips", `Flip ${plural(flips.length, BIT)} to reach the word of `, witness),
    turn(0, "Turn on"),
    turn(1, "Turn off"),
  );
}

const brokenBy = (id, y) =>
  relationsOf(y).filter(
    ({ literals }) => literals.length <= data.complete && matches(id, literals),
  );

// The class whose relations the panel lists.
const examined = ({ id, settings }) =>
  nearClasses(id).find(({ y }) => String(y) === settings.class) ??
  nearClasses(id).find(({ y }) => y === examples.predicted[id]);

function inputLists(current) {
  const { id } = current;
  const { y } = examined(current);
  const broken = relationsOf(y).filter(({ literals }) => matches(id, literals));
  return [
    matchingRules(id),
    relationList([`relations of `, classTitle(y), ` that ${exampleName(id)} breaks`], broken),
    rivalsOf(id),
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
  const nothing = data.relations || member || distance < 0 ? note(none) : outOfTime("relations");
  return [
    el("h3", "What it breaks in the code of ", classTitle(y)),
    broken.items.length ? relationTable(broken) : nothing,
  ];
}

function idealTable(id, detail) {
  const near = nearClasses(id);
  const farthest = largest(near.map(({ distance }) => distance)) || 1;
  function choose(chosen) {
    rows.forEach((row, k) => row.setAttribute("aria-pressed", near[k].y === chosen));
    amend({ class: chosen, "relations.shown": "" });
    detail.redraw();
    detail.scrollIntoView({ block: "nearest" });
  }
  const rows = near.map(({ y, member, distance }) =>
    el(
      `button.ideal.${y === examples.predicted[id] ? "own" : ""}`,
      { "aria-pressed": y === examined(view).y, onclick: () => choose(y) },
      el("span", className(y)),
      el(`span.${member ? "yes" : "no"}`, member ? "yes" : "no"),
      el(
        "span.value",
        distance < 0 ? "empty" : [meter(distance / farthest, "plain"), String(distance)],
      ),
      el("span.figure", data.relations && count(brokenBy(id, y).length)),
    ),
  );
  return section(
    "Which ideals vanish on it",
    el(
      "div.ideal.titles",
      el("span", capital(CLASS)),
      el("span", "Vanishes"),
      el("span", "Flips to reach its code"),
      el("span.figure", data.relations && `Relations broken, to degree\u00a0${data.complete}`),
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
  const [rules, , rivals] = listsOf(view);
  const detail = live(whatItBreaks);
  return [
    picker(id),
    specimen(id, data.proofs ? reasonSection(id) : outcome(id)),
    data.proofs && outcome(id),
    gallery(rivals),
    section("The nearest word in its own code", wayToTheCode(id)),
    matchingSection(rules),
    valuesSection(id),
    idealTable(id, detail),
    el("section.broken", detail),
  ];
}
