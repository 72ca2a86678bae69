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
  return blocks.map((block) => (block.rigid ? element("pre", "", block.text) : element("p", "verbatim", block.text)));
}

function passage({ text, kind }, title) {
  const heading = title ? [element("h3", "eyebrow", title)] : [];
  return element("div", `passage ${kind}`, ...heading, ...blocksOf(text));
}

function sharedPassages(passages) {
  const titleOf = ({ title, kind }) => (kind === "column" ? title : title === "user" ? "Prompt" : (SPEAKERS[title] ?? title));
  return passages.map((one) => passage(one, titleOf(one)));
}

const isPartlyJudged = (passages) => passages.some((one) => one.kind === "answer");

function sidePassages(passages) {
  const turns = passages.filter((one) => one.kind === "context" && one.title === "user").length;
  let turn = 0;
  return passages.map((one) => {
    if (one.kind === "column") return passage(one, one.title);
    if (one.title === "user") turn++;
    const when = turns > 1 && turn ? ` · turn ${turn}` : "";
    const mark = isPartlyJudged(passages) && one.kind === "judged" ? " · judge this answer" : "";
    return passage(one, passages.length > 1 && (SPEAKERS[one.title] ?? one.title) + when + mark);
  });
}
