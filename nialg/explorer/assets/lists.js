// Lists that can be searched, sorted, extended and stepped through.
//
// A list is {key, title, items}, and may have `orders` and `text`. Its items are views, and its
// choices are the settings that begin with its key. `listsOf` gives all the lists of a view, so
// that Next can find again the list that an item was opened from.

const listsOf = (source) => PANELS[source.kind].lists(source);

// Whether each word of a query occurs in a text. "x1" asks for that neuron, and not for x12. A
// number is whole too, and does not find the variable that stands unseen behind a neuron's name.
function searcher(query = "") {
  const before = neurons[0].name === null ? "\\d" : "\\d|\\bx";
  const test = (term) => {
    const source = /^\d+$/.test(term)
      ? `(?<!${before})${term}(?!\\d)`
      : /^x\d+$/.test(term) && `\\b${term}\\b`;
    const pattern = source && new RegExp(source);
    return (text) => (pattern ? pattern.test(text) : text.includes(term));
  };
  const checks = query.toLowerCase().split(/\s+/).filter(Boolean).map(test);
  return (text) => checks.every((check) => check(text.toLowerCase()));
}

// `orders` are [name, label, rank]: an item of lower rank comes first.
const orderOf = ({ key, orders }, settings) =>
  orders.find(([name]) => name === settings[`${key}.sort`]) ?? orders[0];

function arranged(list, settings) {
  const query = settings[`${list.key}.find`];
  const wanted = searcher(query);
  const items = query && list.text ? list.items.filter((x) => wanted(list.text(x))) : list.items;
  if (!list.orders) return items;
  const [, , rank] = orderOf(list, settings);
  return [...items].sort((a, b) => rank(a) - rank(b));
}

// A view as an item of a list of the view that is showing.
function within(list, item) {
  const kept = (name) => !["list", "from"].includes(name);
  const from = addressOf({ ...view, settings: only(ownSettings(view.settings), kept) });
  return { ...item, settings: { list: list.key, from } };
}

// A long list, a few items at a time.
function paged(tag, key, items, draw, first = 6) {
  const list = el(tag);
  const more = el("button.link.more", {
    onclick: () => {
      const [node] = extend(list.children.length + 4 * first);
      (node.querySelector("button") ?? node).focus({ preventScroll: true });
      amend({ [`${key}.shown`]: list.children.length });
    },
  });
  function extend(total) {
    const nodes = items.slice(list.children.length, total).map(draw);
    list.append(...nodes);
    more.textContent = `Show more (${count(items.length - list.children.length)} left)`;
    more.hidden = list.children.length === items.length;
    return nodes;
  }
  extend(Math.max(first, Number(view.settings[`${key}.shown`]) || 0));
  return [list, more];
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
    return [
      found.length < items.length &&
        note(`${count(found.length)} of ${plural(items.length, noun)} match the search.`),
      found.length > 0 && el("div.row.titles", el("span", lead), titles),
      paged("ul.rows", key, found, row, first),
    ];
  });
  const change = (name) => (value) => {
    amend({ [`${key}.${name}`]: value, [`${key}.shown`]: "" });
    body.redraw();
  };
  const query = view.settings[`${key}.find`];
  const tools = (items.length > Math.min(first, 3) || query) && [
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
