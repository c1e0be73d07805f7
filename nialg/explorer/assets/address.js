// The view, and its address: "#kind/id/place?name=value".
//
// A view is {kind, id, place, settings}. Its settings hold every choice within the panel, the
// `list` that it was reached by, and the address of the view that this list is `from`.

// These settings belong to parts outside the panel, so they outlast a change of view.
const LASTING = ["find", "order", "grid.shown", "classes.shown"];
const ADDRESSED = location.protocol !== "about:"; // a notebook's frame has no address
const HOME = { kind: "class", id: OFFERED.find((y) => classes[y].words), settings: {} };

let view;
let visited = {}; // the last address of each tab

function pathOf({ kind, id, place }) {
  if (kind === "neuron") return `neuron/${symbolOf(id) || id}`;
  if (isExample({ kind })) return `${kind}/${examples.index[id]}`;
  return place === undefined ? `${kind}/${id}` : `${kind}/${id}/${place}`;
}

function addressOf(target) {
  const query = String(new URLSearchParams(target.settings)).replaceAll("%2F", "/");
  return pathOf(target) + (query && `?${query}`);
}

const testedAt = (index) => examples.index.subarray(0, HELD.length).indexOf(index);

// The view at an address, or null if the page has none there.
function viewAt(address) {
  const [path, query] = address.split(/\?(.*)/s);
  const settings = Object.fromEntries(new URLSearchParams(query));
  const [kind, first, second, extra] = path.split("/");
  const number = (text, total) => (/^\d+$/.test(text) && Number(text) < total ? Number(text) : -1);
  const found = (id, place) => (id >= 0 && place !== -1 ? { kind, id, place, settings } : null);
  const y = number(first, classes.length);
  if (!path) return { ...HOME, settings };
  if (extra !== undefined) return null;
  if (second === undefined) {
    if (kind === "class") return found(y);
    if (kind === "input") return found(testedAt(number(first, tests.total)));
    if (kind === "training") {
      const id = examples.index.indexOf(number(first, TRAINED), data.heldOut ? HELD.length : 0);
      return id < 0 ? null : { ...asView(id), settings };
    }
    if (kind !== "neuron") return null;
    return found(/^x\d+$/.test(first) ? WORD[first.slice(1) - 1] : number(first, neurons.length));
  }
  if (y < 0) return null;
  if (kind === "compare") return found(y, number(second, classes.length));
  return Object.hasOwn(ROWS_OF, kind) ? found(y, number(second, ROWS_OF[kind](y).length)) : null;
}

const only = (settings, keep) =>
  Object.fromEntries(Object.entries(settings).filter(([name]) => keep(name)));
const ownSettings = (settings) => only(settings, (name) => !LASTING.includes(name));

const controls = () => [
  ...document.querySelectorAll("main :is(button, input, select, h2, summary)"),
];
// An address always gives the same controls, so the focus can be kept as a count.
const readersPlace = () => ({
  visited,
  scroll: scrollY,
  focus: controls().indexOf(document.activeElement),
});

// Write the view and the reader's place into the current entry of the history, or a new one.
function remember(method = "replaceState") {
  visited[tabOf(view)] = addressOf({ ...view, settings: ownSettings(view.settings) });
  if (ADDRESSED) history[method](readersPlace(), "", `#${addressOf(view)}`);
}

// Change settings of the view that is showing. An empty value removes one.
function amend(changes) {
  const texts = Object.entries(changes).map(([name, value]) => [name, String(value ?? "")]);
  const settings = { ...view.settings, ...Object.fromEntries(texts) };
  view = { ...view, settings: only(settings, (name) => settings[name] !== "") };
  remember();
}

// Go to another view. With `still`, the page does not scroll.
function show({ kind, id, place, settings = {} }, still = false) {
  const lasting = only(view.settings, (name) => LASTING.includes(name));
  remember();
  draw({ kind, id, place, settings: { ...ownSettings(settings), ...lasting } });
  if (!still) reveal();
  remember("pushState");
}

function isOnScreen(node) {
  const { top, bottom } = node.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// Bring the panel onto the screen, and the focus with it if that would be left behind.
function reveal() {
  const { top } = byId("details").getBoundingClientRect();
  const lost = GRID && view.kind === "neuron" && !isOnScreen(neuronNode(view.id));
  if (top < 0 || top > 0.55 * innerHeight || lost)
    byId("details").scrollIntoView({ block: "start" });
  if (!isOnScreen(document.activeElement))
    byId("panel").querySelector("h2").focus({ preventScroll: true });
}

function whyNothing(hash) {
  const index = Number(hash.match(/^#input\/(\d+)(\?|$)/)?.[1]);
  return index < tests.total
    ? `This page holds ${count(HELD.length)} of the ${count(tests.total)} ${TESTED} inputs, and input ${index} is not among them.`
    : ["This page has nothing at the address ", el("code", hash.slice(0, 80)), "."];
}

// Show what the address names: on opening the page, on going back, and when it is edited.
function follow() {
  const named = viewAt(location.hash.slice(1));
  const place = history.state;
  visited = { ...place?.visited, ...visited };
  view = named ?? HOME;
  drawGrid();
  draw(view);
  if (!named) put(byId("notice"), whyNothing(location.hash));
  if (place?.scroll !== undefined) {
    const focused = controls()[place.focus];
    if (focused?.matches(".node")) setTabStop(focused);
    focused?.focus({ preventScroll: true });
    scrollTo(0, place.scroll);
  } else if (view.settings.row || view.settings.layers) revealTradeoff();
  else if (location.hash) reveal();
}

function watchHistory() {
  let timer;
  function notePlace() {
    clearTimeout(timer);
    if (ADDRESSED) timer = setTimeout(() => history.replaceState(readersPlace(), ""), 150);
  }
  if (ADDRESSED) history.scrollRestoration = "manual";
  addEventListener("popstate", follow);
  addEventListener("scroll", notePlace);
  addEventListener("focusin", notePlace);
  follow();
}
