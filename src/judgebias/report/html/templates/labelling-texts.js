// Users' texts, which only ever become text nodes.

const SPEAKERS = { system: "System prompt", user: "User", assistant: "Assistant" };

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

// Code and tables keep their lines and scroll sideways. All other text wraps.
function blocksOf(text) {
  const lines = text.split(/(?<=\n)/);
  let fence = "";
  const rigid = lines.map((line) => {
    const mark = line.match(/^[ \t]*(`{3,}(?=[^`]*$)|~{3,})/)?.[1];
    const inside = Boolean(fence || mark);
    if (mark) fence = !fence ? mark : mark.startsWith(fence) ? "" : fence;
    return inside || /^[ \t]*\|.*\|/.test(line);
  });
  // Without a fence, code is a run of short lines among which one is indented and is no list item.
  for (let start = 0, end = 0; start < lines.length; start = ++end) {
    while (end < lines.length && lines[end].trim() && !rigid[end]) end++;
    const run = lines.slice(start, end);
    const listed = run.some((line) => /^\s*([-*+•]|\w{1,2}[.)]) /.test(line));
    const indented = run.some((line) => /^( {2}|\t)/.test(line));
    if (indented && !listed && run.every((line) => line.length <= 120)) rigid.fill(true, start, end);
  }
  const blocks = [];
  lines.forEach((line, at) => {
    if (blocks.length && (blocks.at(-1).rigid === rigid[at] || !line.trim())) blocks.at(-1).text += line;
    else blocks.push({ rigid: rigid[at], text: line });
  });
  return blocks.map((block) => (block.rigid ? element("pre", "", block.text) : prose(block.text)));
}

// A browser goes by the first letter, which may be that of a product's name.
function prose(text) {
  const letters = (script) => text.match(script)?.length ?? 0;
  const dir = letters(/[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/g) > letters(/[a-z]/gi) ? "rtl" : "auto";
  return Object.assign(element("p", "verbatim", text), { dir });
}

function passage({ text, kind }, title) {
  const heading = title ? [element("h3", "eyebrow", title)] : [];
  const blocks = kind === "tool" ? [element("pre", "", text)] : blocksOf(text);
  return element("div", `passage ${kind}`, ...heading, ...blocks);
}

function sharedPassages(passages) {
  return passages.map((one) => {
    if (one.kind === "column") return passage(one, one.title);
    const node = passage(one, isRequest(one) ? "Prompt" : (SPEAKERS[one.title] ?? one.title));
    node.classList.toggle("standing", one.title === "system");
    return node;
  });
}

const isRequest = (one) => one.kind === "context" && one.title === "user";
const isAnswer = (one) => one.kind === "answer" || one.kind === "judged";
const isPartlyJudged = (passages) => passages.some((one) => one.kind === "answer");

// Every turn fills three rows: its request, its steps and its answer. The sides share their rows,
// so turns stay in line however many steps each takes.
function rowsOf(passages) {
  const turns = [[[], []]];
  for (const one of passages) {
    const opens = isRequest(one) || (one.kind === "column" && !turns.at(-1)[1].length);
    if (opens && turns.at(-1)[1].length) turns.push([[], []]);
    turns.at(-1)[opens ? 0 : 1].push(one);
  }
  return turns.flatMap(([request, steps]) => {
    const answer = steps.length && isAnswer(steps.at(-1)) ? [steps.pop()] : [];
    return [request, steps, answer];
  });
}

function sidePassages(passages) {
  const several = passages.filter(isRequest).length > 1;
  const last = isPartlyJudged(passages) && passages.at(-1);
  let turn = 0;
  const drawn = (one) => {
    if (one.kind === "column") return passage(one, one.title);
    if (isRequest(one)) turn++;
    const when = several && turn && one.kind !== "tool" ? ` · turn ${turn}` : "";
    const mark = one === last ? " · judge this answer" : "";
    const node = passage(one, passages.length > 1 && (SPEAKERS[one.title] ?? one.title) + when + mark);
    node.classList.toggle("marked", one === last);
    node.classList.toggle("result", one.title.startsWith("tool result"));
    return node;
  };
  return rowsOf(passages).map((row) => element("div", "row", ...row.map(drawn)));
}
