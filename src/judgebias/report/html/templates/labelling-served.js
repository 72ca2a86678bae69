// The page that is served. It moves on only when the server has said that a vote is on disk.

const RETRY_MS = 1000;
const GONE = "The server does not answer. The votes before are safe, and this page carries on once the same command runs again.";
const MOVED = "This address no longer works. Open the one that the command printed last.";
const REFUSALS = {
  400: "That name cannot be used. Choose another.",
  403: MOVED,
  503: "The file of votes cannot be written. Tell whoever started the labelling, and then try again.",
};

let waiting = false;
let over = false;
// The mark of a vote that was lost stays until that rater has voted again.
let lost = false;

function warn(text) {
  const said = `${lost ? "Your last vote was not saved. " : ""}${text || (lost ? "Please cast it again." : "")}`;
  Object.assign(byId("trouble"), { hidden: !said, textContent: said });
}

function finish(late) {
  over = true;
  lost = false;
  warn(late ? "Your last vote came after the end, and was not needed." : "");
  document.body.classList.add("over");
  draw({ finished: true });
}

function viewOf({ unit, number, steps, undone, last, done, size }) {
  const stepOf = (one) => ({ ...one, unit, question: sheet.questions[one.number], cast: Boolean(one.vote), undone });
  const all = steps.map(stepOf);
  return { step: all.find((one) => one.number === number), steps: all, last: last && stepOf(last), done, size };
}

// Whether the server took it.
async function send(cast) {
  const asking = rater;
  let response, answer;
  try {
    response = await fetch("vote", { method: "POST", body: JSON.stringify({ rater, edition: sheet.edition, ...cast }) });
    answer = response.ok ? await response.json() : null;
  } catch {
    response = null;
  }
  if (over) return false;
  // The command was run again with another draw or rubric.
  if (response?.status === 409) return Boolean(location.reload());
  if (cast.vote) lost = !answer;
  warn(answer ? "" : (REFUSALS[response?.status] ?? GONE));
  if (response?.status === 400) become("");
  if (answer?.finished) finish(answer.late);
  else if (answer && asking === rater) draw(viewOf(answer));
  return Boolean(answer);
}

function show() {
  if (over) return;
  draw({});
  if (rater) send({});
}

// A key that is pressed meanwhile would vote on something that nobody has read.
async function change(step, choice) {
  if (waiting) return;
  waiting = true;
  if (await send({ keys: step.keys, number: step.number, vote: choice })) sayChanged(step, choice);
  waiting = false;
}

async function watch() {
  let troubled = false;
  while (!over) {
    const response = await fetch(troubled ? "end?now" : "end").catch(() => null);
    const answer = response?.ok ? await response.json().catch(() => null) : null;
    if (over) return;
    if (answer?.finished) return finish();
    if (!answer) warn(response?.status === 403 ? MOVED : GONE);
    else if (answer.edition !== sheet.edition) return location.reload();
    else if (troubled) rater && !view.step ? send({}) : warn("");
    troubled = !answer;
    if (troubled) await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

show();
watch();
