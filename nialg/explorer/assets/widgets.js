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

const count = (number) => number.toLocaleString("en-US");
const plural = (number, noun, nouns = `${noun}s`) =>
  `${count(number)} ${number === 1 ? noun : nouns}`;
const capital = (text) => (/^x\d/.test(text) ? text : text[0].toUpperCase() + text.slice(1));
function decimal(number) {
  const size = Math.abs(number);
  const text =
    size && (size < 1e-3 || size >= 1e5)
      ? number.toExponential(1).replace("+", "")
      : String(Number(number.toFixed(size >= 100 ? 0 : size >= 1 ? 2 : 3)));
  return text.replaceAll("-", "−");
}
const signed = (number) => (number > 0 ? "+" : "") + decimal(number);

// Rounding never turns "nearly all" into "all", or "a few" into "none".
function percent(part, whole = 1) {
  if (!whole) return "–";
  if (part === 0 || part === whole) return part ? "100%" : "0%";
  const text = ((100 * part) / whole).toFixed(1);
  return `${{ "0.0": "<0.1", "100.0": ">99.9" }[text] ?? text}%`;
}

// nialg's own text, with x12 set as a variable.
function typeset(text) {
  const parts = text
    .replaceAll("*", "\u200b")
    .replaceAll("1-x", "1−x")
    .split(/x(\d+)/);
  return parts.map((part, k) => (k % 2 ? el("var", "x", el("sub", part)) : part));
}

function neuronName(n) {
  const { variable, layer, unit } = neurons[n];
  return variable ? `x${variable}` : `layer ${layer} unit ${unit}`;
}

const className = (y) => el("bdi", classes[y].name);
const note = (...content) => el("p.note", content);
const section = (title, ...content) => el("section", el("h3", title), content);
const link = (view, ...content) => el("button.link", { onclick: () => show(view) }, content);

function heading(title, subtitle, previous, next) {
  const step = (view, key, sign) =>
    el(
      "button.step",
      {
        "aria-label": key,
        "data-key": key,
        disabled: view ? null : "",
        onclick: () => show(view),
      },
      sign,
    );
  return el(
    "div.heading",
    el("div", el("h2", { tabindex: -1 }, title), note(subtitle)),
    el("div.steps", step(previous, "Previous", "‹"), step(next, "Next", "›")),
  );
}

const facts = (...pairs) =>
  el(
    "dl.facts",
    pairs.filter(Boolean).map(([value, meaning]) => el("div", el("dt", meaning), el("dd", value))),
  );

const meter = (fraction, kind = "") =>
  el(`span.meter.${kind}`, el("i", { style: `width: ${100 * Math.min(1, fraction)}%` }));

// One bar for each class: `parts` of `wholes`.
const classBars = (parts, wholes) =>
  el(
    "div.rates",
    { style: `--name: ${Math.min(12, 1 + largest(classes.map(({ name }) => name.length)))}ch` },
    classes.map((_, y) =>
      el(
        "div",
        link({ kind: "class", id: y }, className(y)),
        meter(parts[y] / (wholes[y] || 1)),
        el("span", percent(parts[y], wholes[y])),
      ),
    ),
  );

// A long list, a few items at a time.
function paged(tag, items, draw, first = 6) {
  const list = el(tag);
  const more = el("button.link.more", { onclick: () => extend(4 * first, true) });
  function extend(added, focus) {
    const nodes = items.slice(list.children.length, list.children.length + added).map(draw);
    list.append(...nodes);
    more.textContent = `Show more (${count(items.length - list.children.length)} left)`;
    more.hidden = list.children.length === items.length;
    if (focus) (nodes[0].querySelector("button") ?? nodes[0]).focus();
  }
  extend(first);
  return [list, more];
}

// Buttons of which one is pressed, and the part of the page that follows them.
function chooser(labels, first, draw) {
  const body = el("div");
  const buttons = labels.map((label, k) => el("button", { onclick: () => choose(k) }, label));
  function choose(chosen) {
    buttons.forEach((button, k) => button.setAttribute("aria-pressed", k === chosen));
    put(body, draw(chosen));
  }
  choose(first);
  return [el("div.choices", buttons), body];
}
