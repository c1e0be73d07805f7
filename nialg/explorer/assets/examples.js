// Inputs as pictures, sentences or tiles, and the training inputs that serve as evidence.

const STRIP = 10;
const EXCERPT = 160; // characters of a sentence in a list

const isTested = (id) => id < HELD.length;
const asView = (id) => ({ kind: isTested(id) ? "input" : "training", id });
const isExample = ({ kind }) => kind === "input" || kind === "training";
const misclassified = (id) =>
  examples.labels[id] >= 0 && examples.labels[id] !== examples.predicted[id];
const exampleName = (id) => `${isTested(id) ? TESTED : "training"} input ${examples.index[id]}`;
const exampleLink = (id) => link(asView(id), exampleName(id));

// An input's sentence, with its token marked. Past `room` characters, the part around the token.
function sentenceOf(id, room = Infinity) {
  const text = examples.texts?.[examples.text[id]];
  if (text === undefined) return false;
  const letters = [...text];
  const [start, end] = examples.spans ? rowOf(examples.spans, 2, id) : [0, 0];
  const first = Math.max(0, Math.min(start - room / 2, letters.length - room));
  const last = Math.max(end, first + room);
  const part = (from, to) => letters.slice(from, to).join("");
  return el(
    "span.sentence",
    { dir: "auto" },
    first > 0 && "…",
    part(first, start),
    end > start && el("mark", part(start, end)),
    part(end, last),
    last < letters.length && "…",
    examples.spans &&
      end === start &&
      el("mark.special", `special token ${examples.positions[id]}`),
  );
}

const isShown = (id) => examples.drawn[id] > 0 || examples.text?.[id] >= 0;

// Those with a picture or a sentence come first. Texts take turns, or one would fill a list.
function inTurn(ids) {
  const taken = {};
  const turnOf = (id) => {
    const source = examples.sources?.[id] ?? id;
    return (taken[source] = (taken[source] ?? 0) + 1);
  };
  const turns = new Map(ids.map((id) => [id, turnOf(id)]));
  return [...ids].sort((a, b) => isShown(b) - isShown(a) || turns.get(a) - turns.get(b));
}

// Some of `total` inputs.
const inputList = (key, which, ids, total = ids.length, sample = `${TESTED} inputs`) => ({
  key,
  title: [sample, which],
  heading: [capital(sample), which],
  items: inTurn(ids).map(asView),
  total,
});

function inputButton(id, onclick, withSentence = false) {
  const label = exampleName(id) + (misclassified(id) ? ", misclassified" : "");
  const own = CLASSLESS ? "" : `, ${HAVING[data.ownBy]} ${classes[examples.predicted[id]].name}`;
  const values = pictureOf(id);
  const tile = () =>
    el(
      "span.picture.tile",
      el("span.index", String(examples.index[id])),
      !CLASSLESS && el("small", el("bdi", briefName(examples.predicted[id]))),
    );
  const face = el(
    `span.face.${misclassified(id) ? "wrong" : ""}`,
    values ? thumbnail(values, label) : tile(),
  );
  return el(
    `button.thumbnail.${withSentence ? "quoted" : ""}`,
    {
      title: label + own,
      "data-key": `input ${id}`,
      "aria-pressed": isExample(view) && view.id === id,
      onclick,
    },
    face,
    withSentence && sentenceOf(id, EXCERPT),
  );
}

function gallery(list) {
  const { key, items, total } = list;
  const quoted = Boolean(examples.texts);
  const draw = (item) => inputButton(item.id, () => show(within(list, item)), quoted);
  return (
    total > 0 &&
    section(
      [list.heading, " ", el("small", count(total))],
      items.length < total &&
        note(`The page holds ${count(items.length)} of these ${count(total)}.`),
      paged(quoted ? "div.quotes" : "div.gallery", key, items, draw, quoted ? 5 : STRIP),
    )
  );
}

// The heading of an input's panel, then its sentence and its picture beside the `findings`.
function specimen(id, findings) {
  const values = pictureOf(id);
  const predicted = data.ownBy === "predicted" && el("b", className(examples.predicted[id]));
  const label = examples.labels[id] >= 0 && el("b", className(examples.labels[id]));
  const sentence = sentenceOf(id);
  const whole = examples.texts ? "text" : "the model's input";
  const missing = (data.input && !values) || (examples.texts && !sentence);
  return [
    heading(
      [capital(exampleName(id)), misclassified(id) && el("span.badge.refuted", "misclassified")],
      [
        examples.positions &&
          `Position ${examples.positions[id]} of ${whole} ${examples.sources[id]}. `,
        predicted && ["The model says ", predicted, ". "],
        label && ["Its label is ", label, "."],
      ],
    ),
    sentence && el("blockquote", sentence),
    el(
      "div.specimen",
      values && data.input.image && image(values, false, "the input"),
      el(
        "div",
        findings,
        el(
          "div.spelled",
          el("span.titles", "Its word"),
          wordPicture(WORD.map((n) => fires(id, n)).join("")),
        ),
      ),
    ),
    missing && note(`The page does not hold its ${data.input && !values ? "picture" : "text"}.`),
    withheld(),
  ];
}

function valuesSection(id) {
  const values = !data.input?.image && pictureOf(id);
  return values && section("Its values", featureTable([{ title: "Value", values }]));
}

// The inputs on the page that have the same word, and give it to another class. A test input is
// in no code, so it can clash only with another test input.
function rivalsOf(id) {
  const classOf = (other) =>
    data.by === "label" && !(data.heldOut && isTested(other))
      ? examples.labels[other]
      : examples.predicted[other];
  const isRival = (other) =>
    classOf(other) !== examples.predicted[id] &&
    (!data.heldOut || !isTested(other) || isTested(id)) &&
    WORD.every((n) => fires(other, n) === fires(id, n));
  const rivals = range(examples.index.length).filter(isRival);
  const inCodes = (a, b) => isTested(a) - isTested(b);
  return inputList(
    "rivals",
    ` of another ${CLASS} with its word`,
    rivals.sort(inCodes),
    undefined,
    "inputs",
  );
}

const CLASHES = [...data.clashes.rows].map(asView);
const firstClash = () => ({ ...CLASHES[0], settings: { list: "clashes" } });

function trainingSequence({ id, settings }) {
  if (settings.list === "clashes" && CLASHES.some((item) => item.id === id))
    return {
      title: "training inputs that refute purity",
      items: CLASHES,
      total: data.clashes.total,
    };
  const items = range(examples.index.length).slice(HELD.length).map(asView);
  return { title: "training inputs that the page holds as evidence", items };
}

function trainingLists({ id }) {
  const nearest = HELD.filter((input) => tests.nearest[input] === id);
  return [
    matchingRules(id),
    rivalsOf(id),
    inputList("nearest", " to which it is nearest", nearest),
  ];
}

function trainingPanel({ id }) {
  const [rules, rivals, nearest] = listsOf(view);
  const clash =
    rivals.total > 0 &&
    el(
      "p.outcome.refuted",
      el("b", "A counterexample to purity. "),
      "It has the same word as ",
      exampleLink(rivals.items[0].id),
      `, which is of another ${CLASS}.`,
    );
  return [
    specimen(id, clash),
    gallery(rivals),
    gallery(nearest),
    matchingSection(rules),
    valuesSection(id),
  ];
}
