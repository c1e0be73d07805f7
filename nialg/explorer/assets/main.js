// The view, which is {kind, id} with a relation's `place` or an input's `list`, and the page's frame.

const PANELS = {
  class: classPanel,
  neuron: neuronPanel,
  relation: relationPanel,
  input: inputPanel,
};

let view;

function viewAt(address) {
  const [kind, first, second] = address.slice(1).split("/");
  const within = (text, total) => /^\d+$/.test(text) && Number(text) < total;
  const id = Number(first);
  if (kind === "neuron" && within(first, neurons.length)) return { kind, id };
  if (kind === "class" && within(first, classes.length)) return { kind, id };
  if (
    kind === "relation" &&
    within(first, classes.length) &&
    within(second, classes[id].relations.own.length)
  ) {
    return { kind, id, place: Number(second) };
  }
  if (kind === "input" && Object.hasOwn(LISTS, second) && inputsOf(second).includes(id))
    return { kind, id, list: second };
  return {
    kind: "class",
    id: Math.max(
      0,
      classes.findIndex((each) => each.words),
    ),
  };
}

function draw(next) {
  const focused = document.activeElement;
  view = next;
  paintNetwork();
  put(byId("panel"), PANELS[view.kind](view));
  const tab =
    view.kind === "input"
      ? ["counterexamples", "uncovered", "shared"].includes(view.list)
        ? "counterexamples"
        : "input"
      : view.kind === "relation"
        ? "class"
        : view.kind;
  for (const button of byId("tabs").children)
    button.setAttribute("aria-pressed", button.dataset.tab === tab);
  const title = byId("panel").querySelector("h2");
  byId("announcer").textContent = title.textContent;
  if (!focused.isConnected) {
    // The control that was used is gone: its successor takes the focus, or else the heading.
    const controls = [...byId("panel").querySelectorAll("[data-key]:enabled")];
    (controls.find((each) => each.dataset.key === focused.dataset.key) ?? title).focus({
      preventScroll: true,
    });
  }
}

function show(next) {
  const stepping =
    byId("network").contains(document.activeElement) &&
    document.activeElement.matches(":focus-visible");
  draw(next);
  if (location.protocol !== "about:") {
    // a notebook's frame has no address
    history.pushState(
      null,
      "",
      `#${[next.kind, next.id, next.place ?? next.list].filter((part) => part !== undefined).join("/")}`,
    );
  }
  const { top } = byId("details").getBoundingClientRect();
  if (!stepping && (top < 0 || top > 0.7 * innerHeight))
    byId("details").scrollIntoView({ block: "start" });
}

function buildHeader() {
  const sizes = [...SIZES, (data.weights?.outputThreshold ?? null) === null ? classes.length : 1];
  put(
    byId("summary"),
    [
      data.activations && `${sizes.join("–")} ${[...new Set(data.activations)].join(", ")}`,
      `codes from ${plural(TRAINED, "input")}`,
      data.heldOut ? plural(tests.total, "test input") : "no held-out inputs",
      data.accuracy !== null && `${percent(data.accuracy)} accuracy`,
    ]
      .filter(Boolean)
      .map((part) => el("span", part)),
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
          status === "refuted" && topic in witnesses && link(firstOf(witnesses[topic]), "See them"),
        ),
      ),
    ),
  );
}

function buildTabs() {
  const tab = (name, label, target) =>
    el(
      "button",
      {
        "data-tab": name,
        disabled: target.id === undefined ? "" : null,
        onclick: () => show(target),
      },
      label,
    );
  put(
    byId("tabs"),
    tab("class", "Classes", viewAt("")),
    tab("neuron", "Neurons", { kind: "neuron", id: WORD[0] }),
    tab("input", "Inputs", firstOf("all")),
    tab(
      "counterexamples",
      ["Counterexamples ", el("small", count(totalOf("counterexamples")))],
      firstOf("counterexamples"),
    ),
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
    "Indices and units count from 0, variables from 1.",
  );
}

document.querySelector("main").hidden = false;
buildHeader();
buildNetwork();
buildTabs();
buildTradeoff();
buildFooter();
draw(viewAt(location.hash));
addEventListener("popstate", () => draw(viewAt(location.hash)));
