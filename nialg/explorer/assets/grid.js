// The neurons and the classes as a grid to search, where a drawing of the weights cannot help.

const GRID = !data.weights || neurons.length > 1200 || classes.length > 40;

const GRID_ORDERS = [
  ["", "In order", (_, n) => n],
  ["brightest", "Brightest first", (level, n) => -level(n)],
  ["faintest", "Faintest first", (level, n) => level(n)],
];

const neuronText = (n) => `${neuronWords(n)} ${stateOf(n)}`;
const layerName = (layer) =>
  data.sites?.[LAYERS.indexOf(layer)] ?? (layer ? `Layer ${layer}` : "Input");

// The neurons that the grid shows in this view, in their order there.
function foundNeurons(current) {
  const { find, order } = current.settings;
  const [, , rank] = GRID_ORDERS.find(([name]) => name === order) ?? GRID_ORDERS[0];
  const [wanted, { level }] = [searcher(find), lighting(current)];
  return range(neurons.length)
    .filter((n) => wanted(neuronText(n)))
    .map((n) => [neurons[n].layer, rank(level, n), n])
    .sort((a, b) => a[0] - b[0] || a[1] - b[1])
    .map(([, , n]) => n);
}

// A neuron that is chosen in a sorted grid keeps the grid's lighting, and so its order.
function keptLighting() {
  const { order, list, from } = view.settings;
  if (!GRID || !order) return {};
  if (view.kind === "neuron") return list === "grid" ? { list, from } : {};
  return { list: "grid", from: pathOf(view) };
}

function gridClasses() {
  const wanted = searcher(view.settings.find);
  const offered = view.settings.find ? largestFirst(range(classes.length)) : OFFERED;
  const order = offered.filter((y) => wanted(classes[y].name));
  if (CLASSLESS || !order.length) return null;
  const detail = view.settings.find
    ? `${count(order.length)} found`
    : `${count(PRESENT.length)} of ${count(classes.length)} have inputs${MANY_CLASSES ? "; the largest first" : ""}`;
  return gridPart("Classes", detail, paged("div.chips", "classes", order, classNode, 24));
}

function gridNeurons() {
  const order = foundNeurons(view);
  const first = Math.max(48, Math.ceil(512 / LAYERS.length));
  return LAYERS.map((layer) => {
    const ids = order.filter((n) => neurons[n].layer === layer);
    const total = plural(layerOf(layer).length, "neuron");
    const detail = ids.length < layerOf(layer).length ? `${count(ids.length)} of ${total}` : total;
    const named = !data.sites && neurons[FIRST[layer]].name !== null;
    const cells = paged(named ? "div.chips.worded" : "div.cells", "grid", ids, neuronNode, first);
    return gridPart(layerName(layer), detail, cells);
  });
}

const gridPart = (title, detail, nodes) =>
  el("div.part", el("p.label", el("b", el("bdi", title)), el("span", detail)), nodes);

// "Show more" adds cells that have not been painted.
const paintMore = ({ target }) => target.matches(".more") && paintNetwork();

let gridBody;

function drawGrid() {
  if (!GRID) return;
  gridBody = live(() => [gridClasses(), gridNeurons()]);
  const change = (name) => (value) => {
    amend({ [name]: value, "grid.shown": "", "classes.shown": "" });
    gridBody.redraw();
    paintNetwork();
  };
  const label = CLASSLESS ? "Search neurons" : "Search neurons and classes";
  const orders = GRID_ORDERS.map((order) => order.slice(0, 2));
  put(
    byId("network"),
    el(
      "div.controls",
      searchBox(label, view.settings.find, change("find")),
      menu("Order of the grid", orders, view.settings.order ?? "", change("order")),
    ),
    gridBody,
  );
  paintNetwork();
}
