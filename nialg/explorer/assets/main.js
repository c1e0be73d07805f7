// The page's frame, and the panel of each kind of view.

// A panel has its `lists`, and the `sequence` that Next follows if it was opened from no list.
const PANELS = {
  class: { draw: classPanel, lists: classLists, sequence: classSequence },
  neuron: { draw: neuronPanel, lists: neuronLists, sequence: neuronSequence },
  input: { draw: inputPanel, lists: inputLists, sequence: inputSequence },
  training: { draw: trainingPanel, lists: trainingLists, sequence: trainingSequence },
  rule: { draw: rulePanel, lists: ruleLists, sequence: ({ id }) => classRules(id) },
  proved: { draw: rulePanel, lists: ruleLists, sequence: ({ id }) => provedRules(id) },
  relation: {
    draw: relationPanel,
    lists: relationLists,
    sequence: ({ id }) => ({ title: ["relations of ", classTitle(id)], items: relationsOf(id) }),
  },
  compare: {
    draw: comparePanel,
    lists: compareLists,
    sequence: ({ id, place }) => ({
      title: ["comparisons with ", classTitle(id)],
      items: largestFirst(range(classes.length))
        .filter((z) => z === place || (z !== id && (classes[z].inputs || classes[z].tests)))
        .map((z) => ({ kind: "compare", id, place: z })),
    }),
  },
};

function tabOf(current) {
  const failing = ["counterexamples", "uncovered", "shared", "clashing"];
  if (current.kind === "training") return "input";
  if (current.kind === "input" && failing.includes(kindOf(current))) return "counterexamples";
  return current.kind in ROWS_OF ? "class" : current.kind;
}

function draw(next) {
  const focused = document.activeElement;
  view = next;
  if (GRID) {
    const { scrollTop } = byId("diagram");
    gridBody.redraw();
    byId("diagram").scrollTop = scrollTop;
    focused.focus({ preventScroll: true });
    if (view.kind === "neuron") revealInGrid();
  }
  paintNetwork();
  drawTradeoff();
  put(byId("notice"));
  put(byId("stepper"), stepper());
  put(byId("panel"), PANELS[view.kind].draw(view));
  for (const button of byId("tabs").children)
    button.setAttribute("aria-pressed", button.dataset.tab === tabOf(view));
  const title = byId("panel").querySelector("h2");
  byId("announcer").textContent = title.textContent;
  if (!focused.isConnected) {
    // The control that was used is gone: its successor takes the focus, or else the heading.
    const keyed = [...byId("details").querySelectorAll("[data-key]:enabled")];
    (keyed.find((each) => each.dataset.key === focused.dataset.key) ?? title).focus({
      preventScroll: true,
    });
  }
}

// The headline: on how many inputs each kind of equation gives the class.
function results() {
  if (!data.rules) return [];
  const result = (part, text, tone = "") =>
    el(`p.${tone}`, el("b", percent(part, tests.total)), " ", el("span", text));
  const against = data.rules.judgedBy === data.ownBy ? "" : ", judged by the labels";
  return [
    el("h2", `${capital(TESTED)} inputs that get their own class, and no other`),
    result(totalOf("exact"), "by the full ideals"),
    result(data.rules.exact, `by ${plural(data.rules.ends.length, "observed rule")}${against}`),
    data.proofs?.rules &&
      result(
        data.proofs.rules.exact,
        `by ${plural(data.proofs.rules.ends.length, "proved rule")}`,
        "holds",
      ),
  ];
}

function buildHeader() {
  put(
    byId("summary"),
    [
      data.activations && `${SIZES.join("–")} ${[...new Set(data.activations)].join(", ")}`,
      data.sites &&
        `${plural(WORD.length, BIT)}, ${data.sites[0] === "@head" ? "at the head" : `pool “${data.pool}”`}`,
      `codes from ${plural(TRAINED, "input")}`,
      data.heldOut ? plural(tests.total, "test input") : "no held-out inputs",
      data.accuracy !== null && `${percent(data.accuracy)} accuracy`,
    ]
      .filter(Boolean)
      .map((part) => el("span", part)),
  );
  byId("theorem").hidden = CLASSLESS || Boolean(data.proofs);
  if (data.graded) put(byId("spelling"), "An input puts each neuron between two of its thresholds");
  put(
    byId("reading"),
    data.proofs &&
      "A word is also a box of values. If the last layer gives one class on the whole box, that class is proved for every input with the word. ",
    data.pool === "each" && "Here each position (a token or a pixel) counts as one input. ",
    CLASSLESS && "Here there are no classes, so all the inputs make one code.",
    data.by === "label" && "Here each code holds the training inputs of one label",
    data.by === "label" &&
      (data.ownBy === "label"
        ? "; there are no predictions."
        : ", and an input is checked against the label that the model predicts for it."),
  );
  byId("unfinished").hidden = !data.unfinished.length;
  put(
    byId("unfinished"),
    el("b", "The time ran out. "),
    `This page lacks its ${data.unfinished.join(", ")}. Make it again with a longer timeout.`,
  );
  put(byId("results"), results());
  put(byId("verdicts"), [...data.verdicts.slice(3), ...data.verdicts.slice(0, 3)].map(verdictCard));
}

function verdictCard({ topic, question, status, answer, evidence }) {
  const see = (kind, text) => totalOf(kind) > 0 && link(firstOf(kind), text);
  const links = {
    Proof: see("decided", "See their reasons"),
    Coverage: see("uncovered", "See the inputs outside"),
    Purity: [
      see("shared", "See the inputs in another code"),
      CLASHES.length > 0 && link(firstClash(), "See the training inputs"),
      see("clashing", "See the test inputs that clash"),
    ],
  };
  return el(
    `article.card.verdict.${status}.${topic.toLowerCase()}`,
    el("h2", question),
    el("p.answer", el("b", answer), el("small", topic)),
    el("p.names", evidence, " ", (status === "refuted" || topic === "Proof") && links[topic]),
  );
}

// A tab goes back to where the reader left it. A second click goes to its beginning. Compare
// starts from the class that is being read.
function buildTabs() {
  const tab = (name, label, first) => {
    const returns = () => name !== tabOf(view) && name !== "compare";
    const left = () => returns() && visited[name] && viewAt(visited[name]);
    const onclick = () => show(left() || first());
    const empty = name === "counterexamples" && !totalOf(name);
    return el("button", { "data-tab": name, disabled: empty ? "" : null, onclick }, label);
  };
  const current = () => (tabOf(view) === "class" ? view : HOME).id;
  const counterexamples = ["Counterexamples ", el("small", count(totalOf("counterexamples")))];
  put(
    byId("tabs"),
    tab("class", CLASSLESS ? "Code" : "Classes", () => ({ kind: "class", id: current() })),
    PRESENT.length > 1 && tab("compare", "Compare", () => comparisonFor(view)),
    tab("neuron", "Neurons", () => ({ kind: "neuron", id: WORD[0] })),
    tab("input", "Inputs", () => firstOf("all")),
    tab("counterexamples", counterexamples, () => firstOf("counterexamples")),
  );
}

function buildFooter() {
  const noun = data.graded ? "value" : "pre-activation";
  byId("checks").append(
    ...data.checks.map(({ claim, status, routes }) =>
      el(
        "section",
        el("h3", claim, el(`span.badge.${status}`, status)),
        el(
          "ul",
          routes.map((route) => el("li", route)),
        ),
      ),
    ),
  );
  put(
    document.querySelector("footer"),
    `Made by nialg ${data.version}. A ${BIT} fires when its ${noun} is `,
    `${data.strict ? "above" : "at least"} ${data.graded ? "its threshold" : 0}`,
    `; on the training inputs ${plural(data.ties, `${noun} was`, `${noun}s were`)} exactly that. `,
    "Indices and units count from 0, variables from 1. ",
    (data.showInputs || examples.texts) &&
      el("b", "This page holds inputs: share it only where you may share the data."),
  );
}

document.querySelector("main").hidden = false;
buildHeader();
buildNetwork();
buildTabs();
buildFooter();
watchHistory();
