// The page of a fuzzing campaign: coverage over time, the graph of states, and the crashes.

import { chart } from "./chart.js";
import { box, choices, facts, html, masthead, pageData, shortName, span, stack, svg } from "./dom.js";

/** @import { FuzzPage } from "./types.d.ts" */

const NODE = { width: 150, height: 28, across: 200, down: 40 };

/** @type {FuzzPage} */
const page = pageData();

/** The centre of each state. Its column is the fewest inputs that lead to it. */
function layout() {
  const depths = page.states.map(() => -1);
  const next = page.states.map(() => /** @type {number[]} */ ([]));
  for (const [from, to] of page.edges) next[from].push(to);
  depths.forEach((_, root) => {
    if (depths[root] >= 0) return;
    depths[root] = 0;
    const queue = [root];
    for (const state of queue) {
      for (const reached of next[state]) {
        if (depths[reached] >= 0) continue;
        depths[reached] = depths[state] + 1;
        queue.push(reached);
      }
    }
  });
  /** @type {number[]} */
  const filled = [];
  return depths.map((depth) => {
    filled[depth] = (filled[depth] ?? 0) + 1;
    return [16 + NODE.width / 2 + depth * NODE.across, filled[depth] * NODE.down - 10];
  });
}

function graphPanel() {
  const [centres, half] = [layout(), NODE.width / 2];
  const detail = box("detail padded");
  const edges = page.edges.map(([from, to, words]) => {
    const [[x1, y1], [x2, y2]] = [centres[from], centres[to]];
    const [leaves, arrives] = [x2 >= x1 ? 1 : -1, x2 > x1 ? -1 : 1];
    const [start, end] = [x1 + leaves * half, x2 + arrives * half];
    const d = `M${start},${y1} C${start + leaves * 30},${y1} ${end + arrives * 30},${y2} ${end},${y2}`;
    return svg("path", { class: "edge", d, "marker-end": "url(#tip)" }, [svg("title", {}, [words])]);
  });
  /** @param {number} index */
  const choose = (index) => {
    for (const [nth, node] of nodes.entries()) node.classList.toggle("chosen", nth === index);
    for (const [nth, edge] of edges.entries()) edge.classList.toggle("chosen", page.edges[nth][0] === index);
    const { label, facts: about } = page.states[index];
    const exits = page.edges.filter(([from]) => from === index);
    const rows = exits.map(([, to, words]) => [span("words", words), span("time", `to ${to + 1}`)]);
    const list = choices(rows, (nth) => choose(exits[nth][1]));
    detail.replaceChildren(html("h3", {}, [`${index + 1}. ${label}`]), facts(about), list.element);
  };
  const nodes = page.states.map(({ label }, index) => {
    const [x, y] = centres[index];
    const words = `${index + 1}. ${label.replace(/^(?:\w+\.)+/, "")}`;
    return svg("g", { class: "state", click: () => choose(index) }, [
      svg("rect", { x: x - half, y: y - NODE.height / 2, width: NODE.width, height: NODE.height, rx: 6 }),
      svg("text", { x: x - half + 8, y: y + 4 }, [words.length > 20 ? `${words.slice(0, 19)}…` : words]),
    ]);
  });
  const tip = svg("marker", { id: "tip", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, orient: "auto" }, [
    svg("path", { d: "M0,0 L8,4 L0,8 z" }),
  ]);
  const [width, height] = [0, 1].map((axis) => centres.reduce((most, centre) => Math.max(most, centre[axis]), 0));
  const graph = svg("svg", { width: width + half + 40, height: height + 30 }, [tip, ...edges, ...nodes]);
  if (nodes.length) choose(0);
  return box("split graph", [box("detail", [graph]), detail]);
}

function crashPanel() {
  const detail = box("detail padded");
  const rows = page.crashes.map(({ crash }) => [span("words", `${shortName(crash)} at ${crash.location ?? "?"}`)]);
  const list = choices(rows, (index) => {
    const { crash, standing, replay, steps } = page.crashes[index];
    const taken = steps.map((step) => html("li", {}, [step]));
    detail.replaceChildren(html("h3", {}, [standing]), html("code", {}, [replay]), html("ol", {}, taken), stack(crash));
  });
  list.choose(0);
  return rows.length ? box("split", [list.element, detail]) : box("empty", ["No crash was found."]);
}

/**
 * @param {string} title
 * @param {Node} content
 */
function card(title, content) {
  return html("section", { class: "card" }, [html("h2", {}, [title]), content]);
}

const tiles = page.facts.map(([name, value]) => box("card tile", [span("figure", value), span("faint", name)]));
const coverage = chart([[[0, 0], ...page.curve]], { width: 1100, height: 200, filled: true });
const found = page.crashes.length;
document.body.append(
  masthead(page.title, "fuzzing", [
    span("summary", ""),
    span(found ? "badge bad" : "badge good", found === 1 ? "1 crash" : `${found} crashes`),
  ]),
  html("main", { class: "cards" }, [
    box("tiles", tiles),
    card("Methods covered", box("padded", [coverage])),
    card("Crashes", crashPanel()),
    card("States", graphPanel()),
  ]),
);
