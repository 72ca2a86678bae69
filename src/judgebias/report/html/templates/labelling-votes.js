// The votes: in the browser's storage, and in saved files.
// A ballot is one rater's votes on one question: keys -> [vote, time, the vote that was undone].

// What the browser refuses to keep stays here, for as long as the page is open.
const unkept = new Map();

function recall(name) {
  try {
    return JSON.parse(unkept.get(name) ?? localStorage.getItem(name));
  } catch {
    return null;
  }
}

function keep(name, value) {
  try {
    localStorage.setItem(name, JSON.stringify(value));
    unkept.delete(name);
  } catch {
    unkept.set(name, JSON.stringify(value));
  }
}

const later = (entry, other) => (!entry || (other && Date.parse(entry[1]) < Date.parse(other[1])) ? other : entry);

function merge(ballot, more) {
  for (const [keys, entry] of Object.entries(more ?? {})) ballot[keys] = later(ballot[keys], entry);
  return ballot;
}

// Read afresh each time, so that two tabs do not overwrite each other's votes.
function ballotIn(stores, rater) {
  return stores.map((store) => recall(`${store}/votes/${rater.toLowerCase()}`)).reduce(merge, {});
}

// A question's `stores` are its table's. Its `pool` is for every table that has the same responses.
const idOf = (unit) => unit.keys.join("") + unit.steps;
const pooled = (unit) => idOf(unit) + unit.asked;
// Versions 1 and 2 recorded no steps.
const entryOf = (ballot, unit) => later(ballot[idOf(unit)], ballot[unit.keys.join("")]);

function record(rater, question, entries) {
  const own = merge(ballotIn(question.stores, rater), entries);
  const voted = sheet.units.filter((unit) => entryOf(own, unit));
  const shared = Object.fromEntries(voted.map((unit) => [pooled(unit), entryOf(own, unit)]));
  const ballots = { [question.stores[0]]: own, [question.pool]: merge(ballotIn([question.pool], rater), shared) };
  for (const [store, ballot] of Object.entries(ballots)) {
    keep(`${store}/votes/${rater.toLowerCase()}`, ballot);
    keep(`${store}/names/${rater.toLowerCase()}`, rater);
  }
}

// Every question on every pair or response, in the page's order, with the rater's last word on it.
function stepsOf(rater) {
  const ballots = sheet.questions.map((question) => ballotIn([...question.stores, question.pool], rater));
  return sheet.units.flatMap((unit, place) =>
    unit.criteria.map((number) => {
      const [vote, time, undone] = later(entryOf(ballots[number], unit), ballots[number][pooled(unit)]) ?? [];
      const cast = Boolean(vote) && vote !== sheet.undone;
      return { unit, place, question: sheet.questions[number], vote, time, undone, cast };
    }),
  );
}

function firstOpen(steps) {
  const open = steps.findIndex((step) => !step.cast);
  return open < 0 ? steps.length : open;
}

function write(rater, step, vote, last) {
  // The last word wins by its time, so that must advance even if the clock is set back.
  const time = new Date(Math.max(Date.now(), ...[step, last].map((one) => (Date.parse(one?.time) || 0) + 1))).toISOString();
  const entry = vote === sheet.undone ? [vote, time, step.vote] : [vote, time];
  record(rater, step.question, { [idOf(step.unit)]: entry });
}

function knownRaters() {
  const names = [...unkept.keys()];
  try {
    names.push(...Object.keys(localStorage));
  } catch {}
  const raters = new Map();
  for (const store of sheet.questions.flatMap((question) => [...question.stores, question.pool])) {
    const prefix = `${store}/votes/`;
    for (const name of names.filter((name) => name.startsWith(prefix))) {
      const lower = name.slice(prefix.length);
      const spellings = [raters.get(lower), recall(`${store}/names/${lower}`), recall(`${store}/rater`)];
      raters.set(lower, spellings.find((spelling) => spelling?.toLowerCase() === lower) ?? lower);
    }
  }
  return [...raters.values()].filter((rater) => stepsOf(rater).some((step) => step.vote)).sort();
}

// An apostrophe stops a spreadsheet from reading a name as a formula or a number.
const asText = (name) => (/^(\p{L}|$)/u.test(name) ? name : `'${name}`);
const fromText = (cell) => (cell ?? "").replace(/^'/, "");

function savedFile(rater) {
  const steps = stepsOf(rater);
  const open = firstOpen(steps);
  // Only an unbroken run from the start is a random sample. An undone vote cancels older copies.
  const rows = steps
    .filter((step, at) => at < open || step.vote === sheet.undone)
    .map(({ question: { cells }, unit: { keys, chance }, vote, time }) => {
      const named = { rater: asText(rater), criterion: asText(cells.criterion ?? ""), scale: cells.scale?.replace(/^-/, "'-") };
      const row = { ...cells, ...named, time, chance, left: keys[0], right: keys[1], response: keys[0], better: vote, grade: vote };
      return sheet.columns.map((column) => row[column]);
    });
  const quoted = (cell) => `"${String(cell).replaceAll('"', '""')}"`;
  const text = [sheet.columns, ...rows].map((row) => row.map(quoted).join(",") + "\r\n").join("");
  return new File(["\ufeff", text], fileName(rater), { type: "text/csv" });
}

function fileName(rater) {
  const name = rater.toLowerCase();
  const words = name.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  // "Ann-Marie" is not "Ann Marie", so a name that lost a sign gets a number of its own.
  const digest = [...name].reduce((sum, sign) => (sum * 31 + sign.codePointAt(0)) % 99991, 0);
  return `votes-${words.join("-")}${words.join(" ") === name ? "" : `_${digest}`}.csv`;
}

function rowsIn(text) {
  const [delimiter] = text.match(/[,;\t]/) ?? ",";
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"|([^${delimiter}\r\n]*))(${delimiter}|\r?\n|$)`, "g");
  const lines = [[]];
  for (const [, inQuotes, bare, end] of text.matchAll(cell)) {
    lines.at(-1).push(inQuotes?.replaceAll('""', '"') ?? bare);
    if (end !== delimiter) lines.push([]);
  }
  const [header, ...rest] = lines;
  return rest.map((cells) => Object.fromEntries(header.map((column, at) => [column, cells[at]])));
}

// Takes in the votes of a saved file that fit this page, whichever table they were drawn from.
// Gives their raters or, if there are none, the reason.
function restore(text) {
  const isSame = (row, cells, name) => fromText(row[name]) === fromText(String(cells[name] ?? ""));
  const isAsked = (row, { cells }) => isSame(row, cells, "criterion") && isSame(row, cells, "scale");
  const keysOf = (row) => (row.response ?? row.left + row.right) + (row.chance?.split("s")[1] ?? "");
  const voteOf = (row) => (sheet.single ? row.grade : row.better)?.trim().toLowerCase();
  const onPage = new Set(sheet.units.flatMap((unit) => [idOf(unit), unit.keys.join("")]));
  const [{ cells: own }] = sheet.questions;
  const seed = (row) => fromText(String(row.seed));
  const tests = [
    [(row) => row.judgebias_votes, () => "That file holds no saved votes."],
    [voteOf, () => `That file holds no ${sheet.single ? "grades of single responses" : "votes on pairs"}, which this page asks for.`],
    [
      (row) => row.seed === undefined || isSame(row, own, "seed"),
      (row) => `Those votes are on another sample. It was drawn with the seed ${seed(row)}, and this page with the seed ${seed(own)}. They still count, so send the file as it is. To carry on, ask for a page with the seed ${seed(row)}.`,
    ],
    [(row) => sheet.questions.some((one) => isAsked(row, one)), () => "Those grades are on another criterion or scale than this page asks for."],
    [(row) => fromText(row.rater) && Date.parse(row.time), () => "Those votes have lost their name or their time. Choose the file as the page saved it."],
  ];
  let rows = rowsIn(text);
  for (const [fits, reason] of tests) {
    if (!rows.some(fits)) return { raters: [], why: reason(rows[0]) };
    rows = rows.filter(fits);
  }
  const raters = new Set();
  for (const question of sheet.questions) {
    const valid = [sheet.undone, ...question.choices.map((choice) => choice.value)];
    const ballots = new Map();
    for (const row of rows.filter((row) => isAsked(row, question) && valid.includes(voteOf(row)))) {
      const rater = fromText(row.rater);
      ballots.set(rater, merge(ballots.get(rater) ?? {}, { [keysOf(row)]: [voteOf(row), row.time] }));
    }
    for (const [rater, ballot] of ballots) {
      if (!Object.keys(ballot).some((keys) => onPage.has(keys))) continue;
      record(rater, question, ballot);
      raters.add(rater);
    }
  }
  return { raters: [...raters], why: `None of those votes is on a ${NOUN.toLowerCase()} of this page. They are for another table or sample.` };
}
