// The screen, and what keys, clicks and taps do. The script of the mailed or the served page
// follows, and has the functions `show`, which ends in `draw`, and `change`, which keeps a vote.

const byId = (id) => document.getElementById(id);
const NOUN = sheet.single ? "Response" : "Pair";
const KEY_SIGNS = { ArrowLeft: "←", ArrowRight: "→" };
const DOUBLE_TAP_MS = 400;

// The name lives in this tab's history: a reload keeps it, and any other visit asks for it.
let rater = history.state?.rater ?? "";
// What is on the screen: `step` is to be voted on, among the `steps` of its pair or response,
// and `last` is the one that Undo would take back.
let view = {};
let drawn = null;

const labelOf = (step, vote) => step.question.choices.find((choice) => choice.value === vote)?.label;

function draw(next) {
  view = next;
  const { step, last, done, size, finished } = view;
  byId("welcome").hidden = Boolean(rater || finished);
  byId("desk").hidden = !(step || finished);
  if (!byId("welcome").hidden) return byId("rater").focus({ preventScroll: true });
  byId("count").textContent = `${done ?? 0} of ${size} done`;
  Object.assign(byId("progress"), { max: size ?? 1, value: done ?? 0 });
  byId("switch").textContent = rater;
  byId("undo").disabled = !last;
  byId("redo").disabled = !step?.undone;
  byId("unit").hidden = !step;
  byId("done").hidden = !finished;
  if (step) showStep(step);
}

function showStep(step) {
  const { unit, question } = step;
  if (drawn?.unit.keys.join() !== unit.keys.join()) {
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

  const named = view.steps.filter((one) => one.question.cells.criterion);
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

const sayChanged = (step, choice) => say(`${NOUN} ${step.place + 1}: ${labelOf(step, choice) ?? "vote undone"}`);
const vote = (choice) => choice && view.step && change(view.step, choice);
const undo = () => view.last && change(view.last, sheet.undone);
const redo = () => vote(view.step?.undone);
const shortcuts = { U: undo, Backspace: undo, R: redo };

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
  // A browser presses a button again and again for as long as Enter is held.
  button.onkeydown = (event) => void (event.repeat && event.key === "Enter" && event.preventDefault());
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

let tabbed = false;
addEventListener("pointerdown", () => (tabbed = false));
addEventListener("keydown", (event) => {
  if (!rater || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = keyOf(event);
  // Arrows belong to selected text, and to wide code that someone has reached with Tab to scroll it.
  if (event.key === "Tab") tabbed = true;
  const scrolls = tabbed && event.target.matches?.("pre") && event.target.scrollWidth > event.target.clientWidth;
  if (key.startsWith("Arrow") && (scrolls || !getSelection().isCollapsed)) return;
  const choice = view.step?.question.choices.find(({ keys }) => keys.includes(key));
  const act = choice ? () => vote(choice.value) : shortcuts[key];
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
onPress(byId("undo"), undo);
onPress(byId("redo"), redo);
document.querySelector("summary").onclick = (event) => event.detail > 0 && event.target.blur();

const header = document.querySelector("header");
new ResizeObserver(() => byId("unit").style.setProperty("--header", `${header.offsetHeight}px`)).observe(header);
// On a phone the rubric would push every pair off the screen.
byId("reminder").open = innerWidth > 700;
