// The screen, and what keys, clicks and taps do.

const byId = (id) => document.getElementById(id);
const NOUN = sheet.single ? "Response" : "Pair";
const KEY_SIGNS = { ArrowLeft: "←", ArrowRight: "→" };
const DOUBLE_TAP_MS = 400;

// The name lives in this tab's history: a reload keeps it, and any other visit asks for it.
let rater = history.state?.rater ?? "";
let steps = [];
let open = 0;
let drawn = null;
let unsaved = false;

const doneOf = (all) => all[firstOpen(all)]?.place ?? sheet.units.length;
const labelOf = (step, vote) => step.question.choices.find((choice) => choice.value === vote)?.label;

function show() {
  byId("no-storage").hidden = unkept.size === 0;
  byId("welcome").hidden = Boolean(rater);
  byId("desk").hidden = !rater;
  if (!rater) return showWelcome();

  steps = stepsOf(rater);
  open = firstOpen(steps);
  const step = steps[open];
  byId("count").textContent = `${doneOf(steps)} of ${sheet.units.length} done`;
  Object.assign(byId("progress"), { max: steps.length, value: open });
  byId("switch").textContent = rater;
  byId("undo").disabled = open === 0;
  byId("redo").disabled = !step?.undone;
  for (const button of document.querySelectorAll(".save")) button.disabled = !steps[0].vote;
  byId("unit").hidden = !step;
  byId("done").hidden = Boolean(step);
  if (step) showStep(step);
}

function showWelcome() {
  const buttons = knownRaters().map((name) => {
    const done = element("span", "quiet", `${doneOf(stepsOf(name))} of ${sheet.units.length} done`);
    return Object.assign(element("button", "", element("span", "", `Continue as ${name}`), done), { onclick: () => become(name) });
  });
  byId("known").replaceChildren(...buttons);
  byId("known").hidden = buttons.length === 0;
  byId("rater").focus({ preventScroll: true });
}

function showStep(step) {
  const { unit, question } = step;
  if (drawn?.unit !== unit) {
    byId("shared").replaceChildren(...sharedPassages(unit.shared));
    document.querySelectorAll(".responses section").forEach((section, at) => {
      section.lastChild.replaceChildren(...sidePassages(unit.sides[at]));
      // The answer that counts may be far down the page.
      section.querySelector("h2 span").textContent = isPartlyJudged(unit.sides[at]) ? " · judge the last answer" : "";
    });
    byId("unit").style.setProperty("--passages", Math.max(...unit.sides.map((side) => rowsOf(side).length)));
    scrollTo(0, 0);
  }
  // Buttons stay where they can, so that one that has the keyboard's focus keeps it.
  if (drawn?.question !== question) byId("choices").replaceChildren(...question.choices.map(choiceButton));
  drawn = step;

  const named = steps.filter((one) => one.unit === unit && one.question.cells.criterion);
  const chips = named.map((one) => {
    const grade = one.cast ? `: ${labelOf(one, one.vote)}` : "";
    return Object.assign(element("li", "", one.question.cells.criterion + grade), { ariaCurrent: one === step ? "step" : null });
  });
  byId("criteria").replaceChildren(...chips);
  byId("undone").textContent = step.undone ? `You undid your vote here: ${labelOf(step, step.undone)}.` : "";
}

function choiceButton({ value, label, note, keys }) {
  const hint = keys.length && keys[0] !== label ? [element("kbd", "", KEY_SIGNS[keys[0]] ?? keys[0])] : [];
  const button = element("button", "", label, ...hint, ...(note ? [element("small", "", note)] : []));
  button.dataset.vote = value;
  button.ariaKeyShortcuts = keys.join(" ");
  return onPress(button, () => vote(value));
}

function say(text) {
  byId("toast").textContent = text;
  byId("toast").animate({ opacity: [1, 1, 1, 0] }, 1600);
}

function change(step, choice) {
  write(rater, step, choice);
  unsaved = true;
  say(`${NOUN} ${step.place + 1}: ${labelOf(step, choice) ?? "vote undone"}`);
  show();
}

const vote = (choice) => choice && steps[open] && change(steps[open], choice);
const undo = () => open > 0 && change(steps[open - 1], sheet.undone);
const redo = () => vote(steps[open]?.undone);

function save() {
  if (!steps[0].vote) return;
  const file = savedFile(rater);
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: file.name }).click();
  unsaved = false;
  say(`Saving ${file.name}`);
}

function become(name) {
  rater = name.trim().replace(/\s+/g, " ");
  byId("rater").value = "";
  try {
    history.replaceState({ rater }, "");
  } catch {} // a sandboxed preview: it will ask again
  document.activeElement?.blur();
  show();
}

let lastTap = -Infinity;

function onPress(button, act) {
  button.onpointerdown = (event) => (button.touched = event.pointerType === "touch");
  button.onclick = (event) => {
    // Left in focus, the button would act again when Space is pressed to scroll.
    if (event.detail > 0) button.blur();
    // The second half of a double click or tap would act on something that nobody has read.
    const doubled = button.touched ? event.timeStamp - lastTap < DOUBLE_TAP_MS : event.detail > 1;
    if (doubled) return;
    if (button.touched) lastTap = event.timeStamp;
    act();
  };
  return button;
}

// A key by its sign or, where the layout has no such sign there, by its place on the keyboard.
function keyOf({ key, code, shiftKey }) {
  if (/^[a-z0-9]$/i.test(key)) return key.toUpperCase();
  if (/^\p{L}\p{M}*$|^\p{M}$/u.test(key) && code.startsWith("Key")) return code.slice(3);
  return shiftKey ? "" : code.startsWith("Digit") ? code.slice(5) : key;
}

addEventListener("keydown", (event) => {
  if (!rater || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = keyOf(event);
  // Arrows belong to selected text and to code that is being scrolled.
  const reading = !getSelection().isCollapsed || getSelection().anchorNode?.parentElement?.closest("pre") || event.target.closest?.("pre");
  if (reading && key.startsWith("Arrow")) return;
  const choice = steps[open]?.question.choices.find(({ keys }) => keys.includes(key));
  const act = choice ? () => vote(choice.value) : { U: undo, Backspace: undo, R: redo, S: save }[key];
  if (!act) return;
  event.preventDefault();
  getSelection().removeAllRanges();
  act();
});

byId("start").onsubmit = (event) => {
  event.preventDefault();
  become(byId("rater").value);
};
byId("switch").onclick = () => become("");
byId("restore").onclick = () => byId("file").click();
byId("file").onchange = async ({ target }) => {
  const texts = await Promise.all([...target.files].map((file) => file.text()));
  const raters = new Set(texts.flatMap(restore));
  target.value = "";
  byId("misfit").hidden = raters.size > 0;
  become(raters.size === 1 ? [...raters][0] : "");
};
onPress(byId("undo"), undo);
onPress(byId("redo"), redo);
for (const button of document.querySelectorAll(".save")) onPress(button, save);
document.querySelector("summary").onclick = (event) => event.detail > 0 && event.target.blur();

addEventListener("storage", show);
addEventListener("beforeunload", (event) => {
  if (unsaved && unkept.size > 0) event.preventDefault();
});
const header = document.querySelector("header");
new ResizeObserver(() => byId("unit").style.setProperty("--header", `${header.offsetHeight}px`)).observe(header);
// On a phone the rubric would push every pair off the screen.
byId("reminder").open = innerWidth > 700;
show();
