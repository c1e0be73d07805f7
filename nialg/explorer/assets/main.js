// The page's frame, and the panel of each kind of view.

// A panel has its `lists`, and the `sequence` that Next follows if it was opened from no list.
const PANELS = {
  class: { draw: classPanel, lists: classLists, sequence: classSequence },
  neuron: { draw: neuronPanel, lists: neuronLists, sequence: neuronSequence },
  input: { draw: inputPanel, lists: inputLists, sequence: inputSequence },
  rule: { draw: rulePanel, lists: ruleLists, sequence: ({ id }) => classRules(id) },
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
  const failing = ["counterexamples", "uncovered", "shared"];
  if (current.kind === "input" && failing.includes(kindOf(current))) return "counterexamples";
  return ["relation", "rule"].includes(current.kind) ? "class" : current.kind;
}

function draw(next) {
  const focused = document.activeElement;
  view = next;
  if (view.settings.order && gridBody) {
    gridBody.redraw();
    focused.focus({ preventScroll: true });
  }
  paintNetwork();
  put(byId("notice"));
  put(byId("stepper"), stepper());
  put(byId("panel"), PANELS[view.kind].draw(view));
  for (const button of byId("tabs").children)
    button.setAttribute("aria-pressed", button.dataset.tab === tabOf(view));
  const title = byId("panel").querySelector("h2");
  byId("announcer").textContent = title.textContent;
  if (!focused.isConnected) {
    // The control that was used is gone: its successor takes the focus, or else the heading.
    const controls = [...byId("details").querySelectorAll("[data-key]:enabled")];
    (controls.find((each) => each.dataset.key === focused.dataset.key) ?? title).focus({
      preventScroll: true,
    });
  }
}

function buildHeader() {
  put(
    byId("summary"),
    [
      data.activations && `${SIZES.join("–")} ${[...new Set(data.activations)].join(", ")}`,
      data.sites && `${plural(WORD.length, "neuron")}, pool “${data.pool}”`,
      `codes from ${plural(TRAINED, "input")}`,
      data.heldOut ? plural(tests.total, "test input") : "no held-out inputs",
      data.accuracy !== null && `${percent(data.accuracy)} accuracy`,
    ]
      .filter(Boolean)
      .map((part) => el("span", part)),
  );
  byId("theorem").hidden = CLASSLESS;
  put(
    byId("reading"),
    data.pool === "each" && "Here each position (a token or a pixel) counts as one input. ",
    CLASSLESS && "Here there are no classes, so all the inputs make one code.",
    data.by === "label" && "Here each code holds the training inputs of one label",
    data.by === "label" &&
      (data.ownBy === "label"
        ? "; there are no predictions."
        : ", and an input is checked against the label that the model predicts for it."),
  );
  const witnesses = { Coverage: "uncovered", Purity: "shared" };
  put(
    byId("verdicts"),
    data.verdicts.map(({ topic, question, status, answer, evidence }) =>
      el(
        `article.card.verdict.${status}`,
        el("h2", question),
        el("p.answer", el("b", answer), el("small", topic)),
        el(
          "p",
          evidence,
          " ",
          status === "refuted" &&
            totalOf(witnesses[topic]) > 0 &&
            link(firstOf(witnesses[topic]), "See them"),
        ),
      ),
    ),
  );
}

// A tab goes back to where the reader left it. A second click goes to its beginning.
function buildTabs() {
  const tab = (name, label, first) => {
    const left = () => name !== tabOf(view) && visited[name] && viewAt(visited[name]);
    const onclick = () => show(left() || first());
    const empty = name === "counterexamples" && !totalOf(name);
    return el("button", { "data-tab": name, disabled: empty ? "" : null, onclick }, label);
  };
  const current = () => (["class", "rule", "relation"].includes(view.kind) ? view : HOME).id;
  const counterexamples = ["Counterexamples ", el("small", count(totalOf("counterexamples")))];
  put(
    byId("tabs"),
    tab("class", CLASSLESS ? "Code" : "Classes", () => ({ kind: "class", id: current() })),
    PRESENT.length > 1 &&
      tab("compare", "Compare", () => ({
        kind: "compare",
        id: current(),
        place: rivalOf(current()),
      })),
    tab("neuron", "Neurons", () => ({ kind: "neuron", id: WORD[0] })),
    tab("input", "Inputs", () => firstOf("all")),
    tab("counterexamples", counterexamples, () => firstOf("counterexamples")),
  );
}

function buildFooter() {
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
    `Made by nialg ${data.version}. A neuron fires when its pre-activation is `,
    data.strict ? "above 0" : "at least 0",
    `; on the training inputs ${plural(data.ties, "pre-activation was", "pre-activations were")} exactly 0. `,
    "Indices and units count from 0, variables from 1. ",
    data.showInputs && el("b", "Made with --show-inputs: share it only where you may share the data."),
  );
}

document.querySelector("main").hidden = false;
buildHeader();
buildNetwork();
buildTabs();
buildFooter();
watchHistory();
