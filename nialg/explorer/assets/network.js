// The network, from the input at the top to the classes at the bottom.

const DRAWN = 110; // about so many weights of each layer are drawn behind the chosen ones
const NAMED_FEATURES = 16;

const SIZES = data.sizes ?? [];
const SOME_WEIGHTS = SIZES.slice(1).some(
  (size, gap) =>
    data.weights.edges[gap] && (Math.min(size, SIZES[gap]) > 6 || size * SIZES[gap] > DRAWN),
);

const inputBox = el("div.input-box");
const edgeLayer = svg("svg", { class: "edges", "aria-hidden": true });
const featureNodes =
  !LAYERS.includes(0) && data.input?.names?.length <= NAMED_FEATURES
    ? data.input.names.map((name) => el("span.node.named", el("bdi", name)))
    : null;
const inputIsPicture = data.input && !LAYERS.includes(0) && !featureNodes;

const classNode = remembered((id) =>
  el(
    "button.node.class",
    {
      "aria-label": `${CLASS} ${classes[id].name}`,
      "data-class": id,
      tabindex: -1,
      onclick: () => show({ kind: "class", id }),
    },
    className(id),
  ),
);

const neuronNode = remembered((id) => {
  const { variable: number } = neurons[id];
  const state = stateOf(id);
  const label = neuronName(id) + (state === "varies" ? "" : `, ${state}`);
  return el(
    `button.node.neuron.${state.replace(" ", "-")}.${number ? "" : "outside"}`,
    {
      title: label,
      "aria-label": label,
      "data-neuron": id,
      tabindex: -1,
      onclick: () => show({ kind: "neuron", id, settings: keptLighting() }),
    },
    nodeText(id),
  );
});

function nodeText(n) {
  const { name, unit, variable: number } = neurons[n];
  if (data.graded) return cutOf(n);
  if (data.sites) return String(unit);
  return name === null ? number && [el("var", "x"), String(number)] : el("bdi", name);
}

const drawnNodes = () => [...byId("network").querySelectorAll("button.node")];

function layerRow(layer) {
  const ids = layerOf(layer);
  const [first, last] = [ids[0], ids.at(-1)].map(neuronName);
  const span = !neurons[ids[0]].variable
    ? "not in the word"
    : first === last
      ? first
      : `${first} to ${last}`;
  const dense = ids.length > 128;
  const columns = (most) => Math.ceil(ids.length / Math.ceil(ids.length / most));
  const style = `--wide: ${columns(dense ? 32 : 16)}; --narrow: ${columns(dense ? 20 : 8)}`;
  return row(
    layer ? `Layer ${layer}` : "Input",
    [typeset(span)],
    el(`div.units.${dense ? "dense" : ""}`, { style }, ids.map(neuronNode)),
  );
}

const row = (title, detail, nodes) =>
  el(
    "div.layer",
    { role: "group", "aria-label": title },
    el("p.label", el("b", title), el("span", detail)),
    nodes,
  );

// Stands where the input would be drawn, and says how to get it.
const withheld = () =>
  data.showInputs || examples.texts
    ? ""
    : el(
        "p.withheld",
        el("b", "This page holds words and classes, and no input. "),
        data.sizes
          ? "For pictures, feature maps and the first layer's weights, make it with "
          : "For pictures and feature maps, make it from the model and its data with ",
        el("code", "--show-inputs"),
        " or ",
        el("code", "show_inputs=True"),
        ".",
      );

function buildNetwork() {
  byId("network").addEventListener("keydown", moveFocus);
  byId("network").classList.toggle("grid", GRID);
  if (GRID) {
    byId("diagram").prepend(byId("legend"));
    byId("diagram").append(withheld());
    return byId("network").addEventListener("click", paintMore);
  }
  const size = data.input?.image?.slice(0, 2).join(" × ") ?? plural(SIZES[0], "value");
  const input = featureNodes ? el("div.chips", featureNodes) : data.input ? inputBox : withheld();
  put(
    byId("network"),
    edgeLayer,
    !LAYERS.includes(0) && row("Input", size, input),
    LAYERS.map(layerRow),
    row("Class", "", el("div.chips", range(classes.length).map(classNode))),
  );
  byId("network").classList.toggle("deep", LAYERS.length > 3);
  byId("network").classList.toggle(
    "roomy",
    LAYERS.length <= 3 && LAYERS.every((layer) => layerOf(layer).length <= 8),
  );
  new ResizeObserver(drawEdges).observe(byId("network"));
}

// The network is one tab stop; the arrow keys move within it.
function moveFocus(event) {
  const nodes = drawnNodes();
  const at = nodes.indexOf(event.target);
  const steps = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: nodes.length - 1 };
  const down = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (at < 0 || event.altKey || !(down || event.key in steps)) return;
  event.preventDefault();
  const target = down ? nearest(nodes, event.target, down) : nodes[steps[event.key]];
  if (target) {
    setTabStop(target);
    target.focus();
  }
}

function nearest(nodes, from, down) {
  const [x, y] = centre(from);
  const costs = nodes.map((node) => {
    const [across, along] = centre(node);
    return (along - y) * down > 4
      ? 1000 * Math.round(Math.abs(along - y)) + Math.abs(across - x)
      : Infinity;
  });
  const least = Math.min(...costs);
  return least < Infinity ? nodes[costs.indexOf(least)] : null;
}

function setTabStop(target) {
  for (const node of drawnNodes()) node.tabIndex = node === target ? 0 : -1;
}

function centre(node, across = 0.5, along = 0.5) {
  const [box, frame] = [node, byId("network")].map((each) => each.getBoundingClientRect());
  return [box.left - frame.left + across * box.width, box.top - frame.top + along * box.height];
}

// Where a weight starts. In an image a chosen weight starts at its pixel, the rest at the edge.
function origin({ gap, source }, chosen) {
  if (gap || LAYERS.includes(0)) return centre(neuronNode(FIRST[gap] + source));
  if (featureNodes) return centre(featureNodes[source]);
  if (!data.input.image) return centre(inputBox.firstChild, (source + 0.5) / data.input.size, 1);
  const [height, width] = data.input.image;
  const [line, column] = pixelOf(source);
  return centre(inputBox.firstChild, (column + 0.5) / width, chosen ? (line + 0.5) / height : 1);
}

function pixelOf(source) {
  const [, width, depth] = data.input.image;
  const pixel = Math.floor(data.weights.positions[source] / depth);
  return [Math.floor(pixel / width), pixel % width];
}

function chosenWeights() {
  if (view.kind === "class") return weightsAt(DEPTH, "targets", view.id).slice(0, 6);
  if (view.kind !== "neuron") return [];
  const { layer, unit } = neurons[view.id];
  return [
    ...weightsAt(layer - 1, "targets", unit).slice(0, 6),
    ...weightsAt(layer, "sources", unit).slice(0, 6),
  ];
}

// Every unit gets its own strongest weights, so that a few large ones do not take the picture.
function backdrop(gap) {
  const edges = weightsAt(gap);
  const each = Math.ceil(DRAWN / new Set(edges.map(({ target }) => target)).size);
  const taken = {};
  const shared = edges.filter(({ target }) => (taken[target] = (taken[target] ?? 0) + 1) <= each);
  return (edges.length <= DRAWN ? edges : shared).slice(0, 2 * DRAWN);
}

function drawEdges() {
  if (GRID || !view) return;
  const line = (edge, chosen) => {
    const [x1, y1] = origin(edge, chosen);
    const [x2, y2] = centre(
      edge.gap === DEPTH ? classNode(edge.target) : neuronNode(FIRST[edge.gap + 1] + edge.target),
    );
    const { weights } = data.weights.edges[edge.gap];
    const strength = Math.abs(edge.weight / weights[0]);
    const sparse = weights.length <= 40;
    return svg("path", {
      class: `${edge.weight > 0 ? "positive" : "negative"}${chosen ? " chosen" : ""}`,
      d: `M${x1} ${y1}C${x1} ${(y1 + y2) / 2} ${x2} ${(y1 + y2) / 2} ${x2} ${y2}`,
      "stroke-width": (chosen || sparse ? 1.2 : 0.5) + (chosen ? 2.2 : 1.2) * strength,
      opacity: chosen
        ? 0.9
        : ((sparse ? 0.5 : 0.25) + 0.3 * strength) *
          (!carries(edge) ? 0.25 : front.length ? 0.55 : 1),
    });
  };
  // On one input, the weights out of a silent neuron fade.
  const carries = ({ gap, source }) =>
    !isExample(view) || !(gap in FIRST) || fires(view.id, FIRST[gap] + source);
  const front = chosenWeights();
  const back = range(DEPTH + 1).flatMap(backdrop);
  put(
    edgeLayer,
    back.map((edge) => line(edge, false)),
    front.map((edge) => line(edge, true)),
  );
}

// How strongly each neuron is lit and what that means, the neurons and classes that are marked,
// and the input that goes with them.
function lightingOf({ kind, id, place, settings }) {
  const lit = { involved: new Set(), chosen: [id] };
  if (isExample({ kind })) {
    return {
      level: (n) => fires(id, n),
      meaning: "fires on this input",
      involved: new Set(data.graded ? [] : flipsOf(id)),
      ringed: "to flip",
      chosen: [examples.predicted[id]],
      values: pictureOf(id),
      caption: exampleName(id),
    };
  }
  if (kind === "neuron") {
    const source = settings.list === "grid" && settings.from && viewAt(settings.from);
    const kept = source && lightingOf(source);
    return {
      level: kept ? kept.level : (n) => firingRate(n),
      meaning: kept ? `as before: ${kept.meaning || kept.roles[0]}` : "how often it fires",
      involved: new Set([id]),
      chosen: [],
      values: meanOf(`neuron/${id}`),
      caption: "mean input when it fires",
    };
  }
  if (kind === "compare") {
    const level = (n) => Math.abs(gapOf(n, id, place));
    return {
      ...lit,
      level,
      meaning: "how much its two rates differ",
      chosen: [id, place],
      values: meanOf(`class/${id}`),
      caption: `mean input of the first ${CLASS}`,
    };
  }
  const { literals } = ROWS_OF[kind]?.(id)[place] ?? {};
  const own = new Map(literals?.map((literal) => [neuronOf(literal), literal > 0]));
  const states = data.graded && literals ? impliedStates(literals) : own;
  const rate = (n) => (literals ? 0 : firingRate(n, id));
  return {
    ...lit,
    level: (n) => (states.has(n) ? Number(states.get(n)) : rate(n)),
    meaning:
      !literals && (CLASSLESS ? "how often it fires" : `how often it fires in this ${CLASS}`),
    involved: new Set(own.keys()),
    states,
    roles:
      kind === "relation"
        ? ["breaks it by firing", "breaks it by silence"]
        : ["must fire", "must be silent"],
    values: meanOf(`class/${id}`),
    caption: `mean input of the ${CLASS}`,
  };
}

const lightings = new WeakMap();
const lighting = (current = view) =>
  (lightings.has(current) ? lightings : lightings.set(current, lightingOf(current))).get(current);
const STATES = new Set(range(neurons.length).map(stateOf));

function paintNetwork() {
  const { level, meaning, involved, ringed, states, roles, chosen, values, caption } = lighting();
  const nodes = drawnNodes();
  for (const node of nodes) {
    const [n, y] = [node.dataset.neuron, node.dataset.class].map(Number);
    if (n >= 0) node.style.setProperty("--level", level(n));
    node.classList.toggle("silent", states?.get(n) === false);
    if (states?.has(n)) node.setAttribute("aria-description", roles[states.get(n) ? 0 : 1]);
    else node.removeAttribute("aria-description");
    node.setAttribute("aria-pressed", involved.has(n) || chosen.includes(y));
  }
  const current = view.kind === "neuron" ? neuronNode(view.id) : classNode(chosen[0]);
  setTabStop(current.isConnected ? current : nodes[0]);
  if (inputIsPicture && !GRID)
    put(inputBox, values ? [thumbnail(values, caption), note(caption)] : el("div.picture.missing"));
  const key = (kind, text) => el("span", el(`i.key.${kind}`), text);
  put(
    byId("legend"),
    meaning && key("lit", meaning),
    ringed && involved.size > 0 && key("ringed", ringed),
    states && [...states.values()].includes(true) && key("ringed.lit", roles[0]),
    states && [...states.values()].includes(false) && key("silent", roles[1]),
    STATES.has("always on") && key("always-on", "always on"),
    STATES.has("dead") && key("dead", "dead"),
    !GRID && [key("positive", "positive weight"), key("negative", "negative weight")],
    el(
      "span.hint",
      data.graded && "Each row is a neuron, and each cell fires from its threshold on. ",
      data.graded &&
        !data.showInputs &&
        "The thresholds come from the inputs, so they are only numbered. ",
      `Click a ${data.graded ? "cell" : "neuron"}${CLASSLESS ? "" : " or a class"}, or use the arrow keys and Enter.`,
      !GRID && SOME_WEIGHTS && " Only the strongest weights are drawn.",
    ),
  );
  drawEdges();
}
