// Relations: as rows of a list, and one at a time in the panel.

// The product and its sentence, from nialg's wording for a relation of the same form.
function worded(literals) {
  const on = literals.filter((literal) => literal > 0).length;
  return data.phrases[`${on},${literals.length - on}`].map((text) =>
    text.replace(/x(\d+)/g, (_, k) => `x${Math.abs(literals[k - 1])}`),
  );
}

function statement(literals, prefix) {
  const [product, sentence] = worded(literals);
  return el(
    "span.statement",
    el("span", prefix, typeset(prefix ? sentence : capital(sentence))),
    el("span.formula", typeset(`${product} = 0`)),
  );
}

const othersOf = (y) => tests.total - classes[y].tests;

function relationList(relations, withClass) {
  const draw = ({ y, place, literals, own, others }) =>
    el(
      "li",
      el(
        "button.relation",
        { onclick: () => show({ kind: "relation", id: y, place }) },
        statement(literals, withClass && ["In class ", className(y), ", "]),
        el("span.figure", percent(classes[y].tests - own, classes[y].tests)),
        el("span.figure", percent(others, othersOf(y))),
      ),
    );
  return [
    el(
      "div.relation.titles",
      el("span", "True of all the class's training inputs"),
      el("span.figure", data.heldOut ? "Holds on its test inputs" : "Holds in this class"),
      el("span.figure", "Broken by other classes"),
    ),
    paged("ul.relations", relations, draw, 5),
  ];
}

function classRelations(y) {
  const all = relationsOf(y);
  if (!all.length) return note(`Its code has no relation of degree ${data.degree} or less.`);
  if (all.length <= 5) return relationList(all);
  const degrees = [...new Set(all.map(({ literals }) => literals.length))];
  const groups = degrees.map((degree) => all.filter(({ literals }) => literals.length === degree));
  // Open at the lowest degree that says something about the class.
  const telling = groups.findIndex(([best]) => best.others >= othersOf(y) / 3);
  return chooser(
    degrees.map((degree, k) => [`Degree ${degree} `, el("small", count(groups[k].length))]),
    telling < 0 ? groups.length - 1 : telling,
    (k) => relationList(groups[k]),
  );
}

function neuronRelations(n) {
  const { variable } = neurons[n];
  if (!variable) return note("Its layer is not part of the word, so it is in no relation.");
  const found = classes.flatMap((_, y) =>
    relationsOf(y).filter(
      ({ literals }) => literals.includes(variable) || literals.includes(-variable),
    ),
  );
  if (!found.length) return note(`It is in no relation of degree ${data.degree} or less.`);
  found.sort((a, b) => a.literals.length - b.literals.length || b.others - a.others);
  return relationList(found, true);
}

function relationPanel({ id: y, place }) {
  const { literals, own, others } = relation(y, place);
  const [product, sentence] = worded(literals);
  const map = data.maps.ofRelations[`${y}/${place}`];
  const beside = (step) =>
    classes[y].relations.own[place + step] !== undefined && {
      kind: "relation",
      id: y,
      place: place + step,
    };
  const breaking = range(tests.index.length).filter((input) => breaks(input, literals));
  const gallery = (title, inputs) =>
    inputs.length > 0 &&
    section(
      title,
      paged("div.gallery", inputs, (id) => inputButton(id, "all"), 10),
    );
  return [
    heading(
      typeset(capital(sentence)),
      [
        el("span.formula", typeset(`${product} = 0`)),
        " on the code of ",
        link({ kind: "class", id: y }, "class ", className(y)),
      ],
      beside(-1),
      beside(1),
    ),
    facts(
      [
        percent(classes[y].tests - own, classes[y].tests),
        `of the class's ${plural(classes[y].tests, `${TESTED} input`)} obey it`,
      ],
      [count(own), own === 1 ? "of them breaks it" : "of them break it"],
      [percent(others, othersOf(y)), "of other classes' inputs break it"],
    ),
    note("It was read off the training inputs. It is not proved for every input."),
    map !== undefined && [
      section("What breaking it looks like", featureMaps(map, ["Breaks it", "Obeys it"])),
      section(
        "Training inputs that break it",
        classBars(
          activeByClass(map),
          classes.map((each) => each.inputs),
        ),
      ),
    ],
    gallery(
      `${capital(TESTED)} inputs of this class that break it`,
      breaking.filter((input) => tests.predicted[input] === y),
    ),
    gallery(
      `${capital(TESTED)} inputs of other classes that break it`,
      breaking.filter((input) => tests.predicted[input] !== y),
    ),
    map === undefined &&
      note(
        "The page holds feature maps only for the first few relations of each class and degree.",
      ),
  ];
}
