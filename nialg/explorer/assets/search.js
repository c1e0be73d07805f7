// What a query finds. A row is found by any part of the text that the page shows for it.

// The page's typography as one types it. A factor 1-x becomes ¬x, so that "1" does not find it.
const typed = (text) =>
  text
    .toLowerCase()
    .replaceAll("−", "-")
    .replaceAll("≥", ">=")
    .replaceAll("≤", "<=")
    .replace(/\s=\s*0\b/g, " ")
    .replace(/[\u200b·*(),]/g, " ")
    .replace(/(?<=\bx\d+)(?=x\d)/g, " ")
    .replace(/(^|\s)1-/g, " ¬");
const termsOf = (text) => typed(text).split(/\s+/).filter(Boolean);
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

// A number finds a neuron's index, but not the name of its site, nor the variable that stands
// unseen behind its name.
const SITE_NAMES = (data.sites ?? []).map((site) => `${escaped(typed(site))}(?=\\[)`);
const UNNUMBERED =
  neurons[0].name !== null && new RegExp([...SITE_NAMES, "\\bx\\d+"].join("|"), "g");

// Whether a term occurs in a typed text. Digits are whole: "x1" does not find x12.
function termTest(term) {
  const before = /^x\d+$/.test(term) ? "\\b" : /^\d/.test(term) ? "(?<!\\d)" : "";
  const after = /^[^[]*\d$/.test(term) ? "(?!\\d|\\.\\d)" : ""; // "[20" is still being typed
  const pattern = new RegExp(before + escaped(term) + after);
  const numbered = UNNUMBERED && /^\d+$/.test(term);
  return (text) => pattern.test(numbered ? text.replace(UNNUMBERED, " ") : text);
}

// "class 3" asks for that class. Gives the class, if the query names one, and its other terms.
function parsed(query) {
  const text = ` ${termsOf(query).join(" ")} `;
  const phrases = classes.map(({ name }) => {
    const spelled = escaped(termsOf(name).join(" "));
    return text.match(` (in )?(class|label|(the )?model says|the label is) ${spelled} `)?.[0] ?? "";
  });
  const y = range(classes.length).reduce((a, b) => (phrases[b].length > phrases[a].length ? b : a));
  if (!phrases[y]) return { terms: text.split(" ").filter(Boolean) };
  return { y, terms: text.replace(phrases[y], " ").split(" ").filter(Boolean) };
}

function hasAll(terms) {
  const checks = terms.map(termTest);
  return (text) => checks.every((check) => check(text));
}

// The items that have each term of a query in their `text`, and are of the class that it names.
function searched(items, query, text, classOf = () => null) {
  const { y, terms } = parsed(query);
  const wanted = hasAll(terms);
  return items.filter(
    (item) => (y ?? classOf(item)) === classOf(item) && wanted(typed(text(item))),
  );
}

const STATE_WORDS = { fire: 1, fires: 1, silent: -1 };
const FILLERS = ["if", "and", "is", "are"];

// "h7 >= 2.1" asks for that bound on that neuron, even within a two-sided interval.
function intervalTest(terms) {
  const parts =
    terms
      .join(" ")
      .replace(/^if /, "")
      .match(/(\S+ <=? )?\S+ [<>]=? \S+|\S+/g) ?? [];
  const checks = parts.filter((part) => part !== "and").map(termTest);
  return ({ literals, kind }) => {
    const forms = intervalsOf(literals).flatMap((interval) =>
      interval.lower === undefined ? [interval] : [interval, { lower: interval.lower }],
    );
    const spelled = [...forms.map((form) => intervalText(form).join("")), STANDING[kind]];
    const text = spelled.map((part) => termsOf(part).join(" ")).join(" | ");
    return checks.every((check) => check(text));
  };
}

// In a rule, "x24 fires" and "x24 silent" ask for the neuron in that state.
function stateTest(terms) {
  const clauses = [{ terms: [] }];
  for (const term of terms.filter((each) => !FILLERS.includes(each))) {
    if (!Object.hasOwn(STATE_WORDS, term)) clauses.at(-1).terms.push(term);
    else clauses.push({ ...clauses.pop(), sign: STATE_WORDS[term] }, { terms: [] });
  }
  // "silent x24" means the same as "x24 silent".
  if (clauses.length === 2 && !clauses[0].terms.length) clauses[0].terms = clauses.pop().terms;
  const checks = clauses.map(({ terms: own, sign }) => {
    const wanted = hasAll(own);
    return ({ literals, kind }) => {
      const side = literals.filter((literal) => !sign || literal * sign > 0);
      const text = [...side.map(neuronOf).map(neuronWords), STANDING[kind]].join(" ");
      return (!sign || side.length > 0) && wanted(typed(text));
    };
  });
  return (rule) => checks.every((check) => check(rule));
}

function searchedRules(rules, query) {
  const { y, terms } = parsed(query);
  const wanted = data.graded ? intervalTest(terms) : stateTest(terms);
  return rules.filter((rule) => (y ?? rule.id) === rule.id && wanted(rule));
}

// A whole sentence or product finds just that relation, and not the others on the same neurons.
function searchedRelations(relations, query) {
  const found = searched(relations, query, relationText, ({ id }) => id);
  const { terms } = parsed(query);
  const asked = terms.filter((term) => term !== "significant").join(" ");
  const isWhole = ({ literals }) =>
    [shownName, neuronName].some((name) => {
      const { sentence, product } = phrased(literals, name);
      return [sentence, product, `${sentence} ${product}`].some(
        (text) => termsOf(text).join(" ") === asked,
      );
    });
  const whole = terms.length > 1 ? found.filter(isWhole) : [];
  return whole.length ? whole : found;
}
