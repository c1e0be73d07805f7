// Small pieces of the page. Text always becomes a text node, never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

// el("p.note", {title: "..."}, "text", otherNode); the attributes may be left out.
function el(name, ...rest) {
  const [tag, ...kinds] = name.split(".");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const node = fill(document.createElement(tag), attributes, rest);
  if (kinds.length) node.classList.add(...kinds.filter(Boolean));
  return node;
}

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const byId = (id) => document.getElementById(id);

function put(node, ...children) {
  node.replaceChildren();
  return fill(node, {}, children);
}

const note = (...content) => el("p.note", content);
const section = (title, ...content) => el("section", el("h3", title), content);
const link = (target, ...content) => el("button.link", { onclick: () => show(target) }, content);
const classLink = (y) => link({ kind: "class", id: y }, className(y));
const neuronLink = (n) => link({ kind: "neuron", id: n }, neuronLabel(n));
const heading = (title, subtitle) =>
  el("div.heading", el("h2", { tabindex: -1 }, title), note(subtitle));

const facts = (...pairs) =>
  el(
    "dl.facts",
    pairs.filter(Boolean).map(([value, meaning]) => el("div", el("dt", meaning), el("dd", value))),
  );

const meter = (fraction, kind = "") =>
  el(`span.meter.${kind}`, el("i", { style: `width: ${100 * Math.min(1, fraction)}%` }));

// One bar for each class, of so many of its training inputs. Of many classes, those with
// the most such inputs come first, since a share of two or three inputs says little.
function classBars(parts) {
  const share = (y) => parts[y] / classes[y].inputs;
  const order = PRESENT.filter((y) => classes[y].inputs);
  const many = order.length > 12;
  if (many) order.sort((a, b) => parts[b] - parts[a]);
  const width = Math.min(16, 1 + largest(order.map((y) => classes[y].name.length)));
  const bar = (y) =>
    el(
      "div",
      { title: `${count(parts[y])} of ${count(classes[y].inputs)}` },
      classLink(y),
      meter(share(y)),
      el("span", percent(parts[y], classes[y].inputs), many && ` of ${count(classes[y].inputs)}`),
    );
  const bars = paged(`div.rates.${width > 10 ? "long" : ""}`, "rates", order, bar, 12);
  return el("div", { style: `--name: ${width}ch; --figure: ${many ? 9 : 4.4}em` }, bars);
}

// A menu of [value, label] pairs.
function menu(label, options, chosen, change) {
  const onchange = ({ target }) => change(target.value);
  const option = ([value, text, disabled]) =>
    el(
      "option",
      { value, selected: `${value}` === `${chosen}` ? "" : null, disabled: disabled ? "" : null },
      text,
    );
  return el("select", { "aria-label": label, "data-key": label, onchange }, options.map(option));
}

const classMenu = (label, chosen, change) =>
  menu(
    label,
    [...new Set([...PRESENT, chosen])].map((y) => [y, briefName(y)]),
    chosen,
    (y) => change(Number(y)),
  );

// Buttons for [value, label] pairs, of which one is pressed.
function choices(options, chosen, change) {
  const press = (value) => {
    buttons.forEach((button, k) => button.setAttribute("aria-pressed", options[k][0] === value));
    change(value);
  };
  const buttons = options.map(([value, label]) =>
    el("button", { "aria-pressed": value === chosen, onclick: () => press(value) }, label),
  );
  return el("div.choices", buttons);
}

const searchBox = (label, value, change) =>
  el("input", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    value,
    oninput: ({ target }) => change(target.value),
  });

// A part of the page that can be drawn again by itself.
function live(draw) {
  const node = el("div");
  node.redraw = () => put(node, draw());
  return node.redraw();
}

// A table that was not finished must never read as one with no rows.
const lacks = (table) => data.unfinished.includes(table);
const outOfTime = (table) => note(`The time ran out before the ${table} could be computed.`);
