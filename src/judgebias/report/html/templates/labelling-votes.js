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

function merge(ballot, more) {
  for (const [keys, entry] of Object.entries(more ?? {})) {
    if (!ballot[keys] || ballot[keys][1] < entry[1]) ballot[keys] = entry;
  }
  return ballot;
}

// Read afresh each time, so that two tabs do not overwrite each other's votes.
function ballotOf(rater, question) {
  const kept = question.stores.map((store) => recall(`${store}/votes/${rater.toLowerCase()}`));
  return kept.reduce(merge, {});
}

function record(rater, question, entries) {
  const [store] = question.stores;
  keep(`${store}/votes/${rater.toLowerCase()}`, merge(ballotOf(rater, question), entries));
  keep(`${store}/names/${rater.toLowerCase()}`, rater);
}

// Every question on every pair or response, in the page's order, with the rater's last word on it.
function stepsOf(rater) {
  const ballots = sheet.questions.map((question) => ballotOf(rater, question));
  return sheet.units.flatMap((unit, place) =>
    unit.criteria.map((number) => {
      const [vote, time, undone] = ballots[number][unit.keys.join("")] ?? [];
      const cast = Boolean(vote) && vote !== sheet.undone;
      return { unit, place, question: sheet.questions[number], vote, time, undone, cast };
    }),
  );
}

function firstOpen(steps) {
  const open = steps.findIndex((step) => !step.cast);
  return open < 0 ? steps.length : open;
}

function write(rater, step, vote) {
  // The last word wins by its time, so that must advance even if the clock is set back.
  const time = new Date(Math.max(Date.now(), (Date.parse(step.time) || 0) + 1)).toISOString();
  const entry = vote === sheet.undone ? [vote, time, step.vote] : [vote, time];
  record(rater, step.question, { [step.unit.keys.join("")]: entry });
}

function knownRaters() {
  const names = [...unkept.keys()];
  try {
    names.push(...Object.keys(localStorage));
  } catch {}
  const raters = new Map();
  for (const store of sheet.questions.flatMap((question) => question.stores)) {
    const prefix = `${store}/votes/`;
    for (const name of names.filter((name) => name.startsWith(prefix))) {
      const lower = name.slice(prefix.length);
      const spellings = [raters.get(lower), recall(`${store}/names/${lower}`), recall(`${store}/rater`)];
      raters.set(lower, spellings.find((spelling) => spelling?.toLowerCase() === lower) ?? lower);
    }
  }
  return [...raters.values()].sort();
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

// Takes in the votes of a saved file that fit this page, and returns their raters.
function restore(text) {
  const cellsOf = (line) =>
    [...line.matchAll(/(?:^|[,;\t])(?:"((?:[^"]|"")*)"|([^,;\t]*))/g)].map((cell) => cell[1]?.replaceAll('""', '"') ?? cell[2]);
  const [header, ...lines] = text.split(/\r?\n/).map(cellsOf);
  const rows = lines.map((cells) => Object.fromEntries(header.map((column, at) => [column, cells[at]])));
  const raters = new Set();
  for (const question of sheet.questions) {
    const valid = [sheet.undone, ...question.choices.map((choice) => choice.value)];
    const ballots = new Map();
    for (const row of rows) {
      const [rater, vote] = [fromText(row.rater), sheet.single ? row.grade : row.better];
      const fits = ["table", "criterion", "scale"].every((name) => fromText(row[name]) === (question.cells[name] ?? ""));
      if (!fits || !rater || !valid.includes(vote) || !Date.parse(row.time)) continue;
      ballots.set(rater, merge(ballots.get(rater) ?? {}, { [row.response ?? row.left + row.right]: [vote, row.time] }));
    }
    for (const [rater, ballot] of ballots) {
      record(rater, question, ballot);
      raters.add(rater);
    }
  }
  return [...raters];
}
