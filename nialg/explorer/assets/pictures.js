// Inputs, maps, words and curves as pictures.

const RED = [196, 48, 43];
const BLUE = [33, 102, 172];
const blend = (colour, amount) => colour.map((channel) => 255 + (channel - 255) * amount);

// A signed picture is red above zero and blue below, averaged over its channels.
function image(values, isSigned, label) {
  const [height, width, depth] = data.input.image;
  const { low, high } = data.input;
  const means = range(height * width).map((k) => sum(rowOf(values, depth, k)) / depth);
  const scale = largest(means) || 1;
  const level = (value) => (255 * (value - low)) / (high - low || 1);
  const pixels = new ImageData(width, height);
  means.forEach((mean, k) => {
    const colour = isSigned
      ? blend(mean > 0 ? RED : BLUE, Math.abs(mean) / scale)
      : depth === 3
        ? [...rowOf(values, 3, k)].map(level)
        : Array(3).fill(255 - level(mean));
    pixels.data.set([...colour, 255], 4 * k);
  });
  const canvas = el("canvas.picture", { width, height, role: "img", "aria-label": label });
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return canvas;
}

// Features may differ in their units, so each bar is scaled to its own feature's range.
const spread = (k) => data.input.high[k] - data.input.low[k] || 1;
const deviation = (k) => data.input.deviation[k] || 1;
const place = (value, k) => (value - data.input.low[k]) / spread(k);

function thumbnail(values, label) {
  if (data.input.image) return image(values, false, label);
  const columns = [...values].map(
    (value, k) => `M${k + 0.1} 1v${-0.06 - 0.88 * place(value, k)}h.8V1z`,
  );
  return svg(
    "svg",
    {
      class: "picture",
      viewBox: `0 0 ${values.length} 1`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": label,
    },
    svg("path", { d: columns.join("") }),
  );
}

function signedMeter(fraction) {
  const width = 50 * Math.abs(fraction);
  const style = `margin-left: ${fraction < 0 ? 50 - width : 50}%; width: ${width}%`;
  return el(`span.meter.signed.${fraction < 0 ? "negative" : "positive"}`, el("i", { style }));
}

const STANDARDISED = /mean|std|standard/i.test(data.preprocessing);
const MARKED = `These values are ${STANDARDISED ? "standardised" : "preprocessed"}, and not raw`;

// A mean and a std for each feature are too many numbers to read.
function preparation() {
  const steps = data.preprocessing.replace(/-?[\d.e+-]+(,-?[\d.e+-]+){3,}/g, "for each feature");
  return [" (", el("bdi", steps.slice(0, 120)), steps.length > 120 ? "…)." : ")."];
}

// Columns of {title, values, isSigned}, with a row for each feature. Many features go by the
// last balance, in standard deviations.
function featureTable(columns) {
  const order = range(data.input.size);
  const balances = columns.filter((column) => column.isSigned).map((column) => column.values);
  const size = (k) => Math.abs(balances.at(-1)[k]) / deviation(k);
  if (balances.length && order.length > 10) order.sort((a, b) => size(b) - size(a));
  const scale = largest(balances.flatMap((values) => order.map((k) => values[k] / deviation(k))));
  const cell = ({ values, isSigned }, k) =>
    isSigned
      ? el("span.value", signedMeter(values[k] / deviation(k) / (scale || 1)), signed(values[k]))
      : el("span.value", meter(place(values[k], k), "plain"), decimal(values[k]));
  const figures = columns.flatMap(({ values }) => order.slice(0, 50).map((k) => signed(values[k])));
  const width = largest(figures.map(({ length }) => length));
  return el(
    "div.features",
    { style: `--columns: ${columns.length}; --figure: ${width + 1}ch` },
    data.preprocessing && note(el("b", MARKED), preparation()),
    el(
      "div.feature.titles",
      el("span", "Feature"),
      columns.map(({ title }) => el("span", title)),
    ),
    paged(
      "div",
      "features",
      order,
      (k) =>
        el(
          "div.feature",
          el("bdi", data.input.names[k]),
          columns.map((column) => cell(column, k)),
        ),
      10,
    ),
    balances.length > 0 && note("Red and blue bars are in standard deviations of each feature."),
  );
}

// The mean input of an event such as "class/3", if the page has it.
function meanOf(key) {
  const map = data.maps?.rows[key];
  return map >= 0 && data.maps.states[map] !== "dead" && picture(data.maps.pictures, 3 * map);
}

function balanceOf(key) {
  const map = data.maps?.rows[key];
  return map >= 0 && data.maps.states[map] === "varies" && picture(data.maps.pictures, 3 * map + 2);
}

const NO_MAPS = "Its feature maps do not fit on the page; nialg.feature_maps computes them.";

// The three maps of an event. `titles` name its two sides; `extra` is a further image.
function featureMaps(key, titles, extra) {
  const map = data.maps?.rows[key];
  if (map === undefined) return note(NO_MAPS);
  const state = data.maps.states[map];
  const exists = [state !== "dead", state !== "always on", state === "varies"];
  const columns = [...titles, "Balance"].map((title, k) => ({
    title,
    isSigned: k === 2,
    values: exists[k] && picture(data.maps.pictures, 3 * map + k),
  }));
  const meaning =
    state === "varies"
      ? note(
          "Training means and their difference: ",
          el("b.positive", "red"),
          " supports, ",
          el("b.negative", "blue"),
          " suppresses. A correlation, not a cause.",
        )
      : note("All training inputs fall on one side, so there is no balance map.");
  if (!data.input.image) return [featureTable(columns.filter(({ values }) => values)), meaning];
  return [mapFigures([...columns, ...(extra ? [extra] : [])]), meaning];
}

function mapFigures(columns) {
  const figure = ({ title, values, isSigned }, k) =>
    el(
      "figure",
      values
        ? image(values, isSigned, title)
        : el("div.picture.missing", k < 2 ? "no input" : "undefined"),
      el("figcaption", title),
    );
  return el("div.maps", columns.map(figure));
}

function wordPicture(word) {
  if (word.length <= 16)
    return el(
      "code.word",
      [...word].map((bit) => el(`span.bit${bit}`, bit)),
    );
  const cells = (value) =>
    [...word].map((own, k) => (own === value ? `M${k} 0h.82v1h-.82z` : "")).join("");
  return svg(
    "svg",
    {
      class: "word",
      viewBox: `0 0 ${word.length} 1`,
      preserveAspectRatio: "none",
      role: "img",
    },
    svg("title", {}, word),
    ["0", "1"].map((bit) => svg("path", { class: `bit${bit}`, d: cells(bit) })),
  );
}

// Distinct words against inputs seen, with the line on which every input would bring a new word.
function growthCurve({ growth, inputs, words }) {
  const [left, right, top, bottom] = [48, 330, 12, 128];
  const x = (seen) => left + ((right - left) * seen) / inputs;
  const y = (found) => bottom - ((bottom - top) * found) / words;
  const points = [[0, 0], ...growth].map(([seen, found]) => `${x(seen)},${y(found)}`).join(" ");
  const text = (at, up, anchor, content) =>
    svg("text", { x: at, y: up, "text-anchor": anchor }, content);
  const label = `${plural(inputs, "input")} give ${plural(words, "word")}`;
  return svg(
    "svg",
    { class: "curve", viewBox: "0 0 340 150", role: "img", "aria-label": label },
    svg("polygon", { points: `${points} ${right},${bottom}` }),
    svg("path", { class: "axis", d: `M${left} ${top}V${bottom}H${right}` }),
    svg("polyline", { points }),
    svg("path", { class: "guide", d: `M${left} ${bottom}L${x(words)} ${top}` }),
    text(left - 6, top + 4, "end", count(words)),
    text(left - 6, bottom + 4, "end", "0"),
    text(left - 6, (top + bottom) / 2 + 4, "end", "words"),
    text((left + right) / 2, bottom + 16, "middle", "inputs seen"),
    text(right, bottom + 16, "end", count(inputs)),
  );
}
