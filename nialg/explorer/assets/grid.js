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
  const { level } = lighting(current);
  const all = range(neurons.length);
  return (find ? searched(all, find, neuronText) : all)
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
  const { find } = view.settings;
  const name = (y) => classes[y].name;
  const order = find
    ? searched(largestFirst(range(classes.length)), find, name, (y) => y)
    : OFFERED;
  if (CLASSLESS || !order.length) return null;
  const detail = view.settings.find
    ? `${count(order.length)} found`
    : `${count(PRESENT.length)} of ${count(classes.length)} have inputs${MANY_CLASSES ? "; the largest first" : ""}`;
  return gridPart("Classes", detail, paged("div.chips", "classes", order, classNode, 24));
}

function gridNeurons() {
  const order = foundNeurons(view);
  const first = data.graded ? 32 : Math.max(48, Math.ceil(512 / LAYERS.length));
  const grouped = data.graded ? laddersOf : (ids) => ids;
  const draw = data.graded ? ladderRow : neuronNode;
  return LAYERS.map((layer) => {
    const own = (ids) => grouped(ids.filter((n) => neurons[n].layer === layer));
    const found = own(order);
    const { length } = grouped(layerOf(layer));
    const all = plural(length, layer ? "neuron" : "value");
    const detail = found.length < length ? `${count(found.length)} of ${all}` : all;
    const named = !data.sites && neurons[FIRST[layer]].name !== null;
    const tag = data.graded ? "div.ladders" : named ? "div.chips.worded" : "div.cells";
    const cells = paged(tag, "grid", found, draw, first);
    // A neuron of the view may lie past the cells that are shown.
    const involved = view.settings.find ? [] : [...lighting().involved];
    const beyond = own(involved.filter((n) => !cells[0].contains(neuronNode(n)))).slice(0, first);
    const others = beyond.length > 0 && [
      el("p.titles.beyond", "Further on, in this view"),
      el(tag, beyond.map(draw)),
    ];
    return gridPart(layerName(layer), detail, [cells, others]);
  });
}

const gridPart = (title, detail, nodes) =>
  el("div.part", el("p.label", el("b", el("bdi", title)), el("span", detail)), nodes);

// "Show more" adds cells that have not been painted.
const paintMore = ({ target }) => target.matches(".more button") && paintNetwork();

// The grid scrolls within its card, where the chosen neuron may be out of sight.
function revealInGrid() {
  const [card, cell] = [byId("diagram"), neuronNode(view.id)];
  if (!cell.isConnected) return;
  const [frame, box] = [card, cell].map((node) => node.getBoundingClientRect());
  const bottom = Math.min(frame.bottom, innerHeight);
  if (box.top < frame.top || box.bottom > bottom)
    card.scrollTop += box.top - (frame.top + bottom) / 2;
}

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
