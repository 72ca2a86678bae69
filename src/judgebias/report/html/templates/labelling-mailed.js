// The page that is mailed: the browser keeps the votes, until the rater saves them as a file.

let unsaved = false;

const doneOf = (steps) => sheet.units.length - new Set(steps.filter((step) => !step.cast).map((step) => step.place)).size;

function show() {
  byId("no-storage").hidden = unkept.size === 0;
  if (!rater) return showWelcome();
  const all = stepsOf(rater);
  const open = firstOpen(all);
  const step = all[open];
  // Votes that came from another table may lie between this rater's latest ones.
  const last = all.slice(0, open).reduce((one, next) => (Date.parse(one?.time) > Date.parse(next.time) ? one : next), null);
  for (const button of document.querySelectorAll(".save")) button.disabled = !all[0].vote;
  draw({ step, steps: all.filter((one) => one.unit === step?.unit), last, done: doneOf(all), size: sheet.units.length, finished: !step });
}

function showWelcome() {
  const buttons = knownRaters().map((name) => {
    const done = element("span", "quiet", `${doneOf(stepsOf(name))} of ${sheet.units.length} done`);
    return Object.assign(element("button", "", element("span", "", `Continue as ${name}`), done), { onclick: () => become(name) });
  });
  byId("known").replaceChildren(...buttons);
  byId("known").hidden = buttons.length === 0;
  draw({});
}

function change(step, choice) {
  write(rater, step, choice, view.last);
  unsaved = true;
  sayChanged(step, choice);
  show();
}

function save() {
  if (!stepsOf(rater)[0].vote) return;
  const file = savedFile(rater);
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: file.name }).click();
  unsaved = false;
  say(`Saving ${file.name}`);
}

shortcuts.S = save;
for (const button of document.querySelectorAll(".save")) onPress(button, save);
byId("restore").onclick = () => byId("file").click();
byId("file").onchange = async ({ target }) => {
  const texts = await Promise.all([...target.files].map((file) => file.text()));
  const files = texts.map(restore);
  const raters = new Set(files.flatMap((file) => file.raters));
  target.value = "";
  Object.assign(byId("misfit"), { hidden: raters.size > 0, textContent: files[0]?.why ?? "" });
  become(raters.size === 1 ? [...raters][0] : "");
};
addEventListener("storage", show);
addEventListener("beforeunload", (event) => {
  if (unsaved && unkept.size > 0) event.preventDefault();
});
show();
