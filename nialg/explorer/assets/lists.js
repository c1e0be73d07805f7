// Lists that can be searched, sorted, extended and stepped through.
//
// A list is {key, title, items}, and may have `orders` and `search`. Its items are views, and its
// choices are the settings that begin with its key. `listsOf` gives all the lists of a view, so
// that Next can find again the list that an item was opened from.

const listsOf = (source) => PANELS[source.kind].lists(source);

// `orders` are [name, label, rank]: an item of lower rank comes first.
const orderOf = ({ key, orders }, settings) =>
  orders.find(([name]) => name === settings[`${key}.sort`]) ?? orders[0];

function arranged(list, settings) {
  const query = settings[`${list.key}.find`];
  const items =
    query && list.search ? list.search(list.searchable ?? list.items, query) : list.items;
  if (!list.orders) return items;
  const [, , rank] = orderOf(list, settings);
  return [...items].sort((a, b) => rank(a) - rank(b));
}

// A view as an item of a list of the view that is showing.
function within(list, item) {
  const kept = (name) => !["list", "from", ...TRADEOFF_SETTINGS].includes(name);
  const from = addressOf({ ...view, settings: only(ownSettings(view.settings), kept) });
  return { ...item, settings: { list: list.key, from } };
}

// A long list, a few items at a time.
function paged(tag, key, items, draw, first = 6) {
  const list = el(tag);
  const step = 4 * first;
  function grow(by) {
    const [node] = extend(list.children.length + by);
    (node.querySelector("button") ?? node).focus({ preventScroll: true });
    amend({ [`${key}.shown`]: list.children.length });
  }
  const more = el("button.link", { onclick: () => grow(step) });
  const all = el(
    "button.link",
    { onclick: () => grow(Infinity) },
    `Show all ${count(items.length)}`,
  );
  const buttons = el("p.more", more, all);
  function extend(total) {
    const nodes = items.slice(list.children.length, total).map(draw);
    for (const node of nodes) list.append(node);
    const left = items.length - list.children.length;
    more.textContent = `Show ${step} more`;
    more.hidden = left <= step;
    buttons.hidden = !left;
    return nodes;
  }
  extend(Math.max(first, Number(view.settings[`${key}.shown`]) || 0));
  return [list, !buttons.hidden && buttons];
}

// A list as a table. Each of its `columns` is [title, cell], and `lead` heads the first column.
function listing(list, { lead, label, columns, first = 5 }) {
  const { key, items, noun } = list;
  const row = (item) =>
    el(
      "li",
      el(
        "button.row",
        { "data-kind": item.kind, onclick: () => show(within(list, item)) },
        label(item),
        columns.map(([, cell]) => el("span.figure", cell(item))),
      ),
    );
  const body = live(() => {
    const found = arranged(list, view.settings);
    const titles = columns.map(([title]) => el("span.figure", title));
    const among = list.searchable
      ? `all its ${plural(list.searchable.length, noun)}`
      : plural(items.length, noun);
    return [
      view.settings[`${key}.find`] && note(`${count(found.length)} of ${among} match the search.`),
      found.length > 0 && el("div.row.titles", el("span", lead), titles),
      paged("ul.rows", key, found, row, first),
    ];
  });
  const change = (name) => (value) => {
    amend({ [`${key}.${name}`]: value, [`${key}.shown`]: "" });
    body.redraw();
  };
  const query = view.settings[`${key}.find`];
  const tools = ((list.searchable ?? items).length > Math.min(first, 3) || query) && [
    searchBox(`Search ${noun}s`, query, change("find")),
    menu(
      `Order of ${noun}s`,
      list.orders.map((order) => order.slice(0, 2)),
      orderOf(list, view.settings)[0],
      change("sort"),
    ),
  ];
  const style = `--columns: ${columns.length}`;
  return el("div.listing", { style }, tools && el("div.controls", tools), body);
}

// The list that a view lies in: the one that it was opened from, or else its panel's own.
function sequenceOf(current) {
  const same = ({ kind, id, place }) =>
    kind === current.kind && id === current.id && place === current.place;
  const source = current.settings.from && viewAt(current.settings.from);
  const list = source && listsOf(source).find(({ key }) => key === current.settings.list);
  const items = list ? arranged(list, source.settings) : [];
  if (items.some(same)) return { ...list, items, source, at: items.findIndex(same) };
  const own = PANELS[current.kind].sequence(current);
  return { ...own, at: own.items.findIndex(same) };
}

// Previous and Next, which have one place on the page whatever the view.
function stepper() {
  const { items, at, title, source, total = items.length } = sequenceOf(view);
  const step = (by, key, sign) =>
    el(
      "button.step",
      {
        "aria-label": key,
        "data-key": key,
        disabled: items[at + by] ? null : "",
        onclick: () => show({ ...items[at + by], settings: view.settings }, true),
      },
      sign,
    );
  const partial = total > items.length && ` (the page holds these, of ${count(total)})`;
  return [
    el(
      "p.position",
      el("b", `${count(at + 1)} of ${count(items.length)}`),
      " · ",
      source ? link(source, title) : title,
      partial,
    ),
    el("div.steps", step(-1, "Previous", "‹"), step(1, "Next", "›")),
  ];
}
