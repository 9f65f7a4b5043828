// The page of one trace: its steps, its timeline, the screen, and the details of what is chosen.

import { audioPanel, cameraPanel, networkPanel, routePanel, sensorPanel } from "./channels.js";
import { box, choices, facts, html, masthead, pageData, seconds, shortName, span, stack, svg, tabs } from "./dom.js";
import { Lanes } from "./lanes.js";
import { partition } from "./model.js";

/** @import { Item } from "./model.js" */
/** @import { Step, TracePage } from "./types.d.ts" */

const MOST_EFFECTS = 200;

/** @type {TracePage} */
const page = pageData();
const { steps, screens, crash } = page.schedule;
const lanes = new Lanes(page.schedule);
const phone = box("phone");
const stepList = choices(steps.map(stepRow), chooseStep);
const details = tabs(panels());

/**
 * @param {Step} step
 * @param {number} index
 */
function stepRow(step, index) {
  const words = step.words.replace(" android.permission.", " ");
  return [span("number", `${index + 1}`), span("words", words), span("time", seconds(step.time))];
}

/** @param {number} time */
function stepAt(time) {
  return partition(steps, (step) => step.time <= time) - 1;
}

/** @param {number} index */
function chooseStep(index) {
  const task = lanes.model.tasks[steps[index].task];
  showScreen(steps[index], steps[index].before < 0 ? "After" : "Action");
  lanes.select(task ? [task] : []);
  details.show("Task");
}

/**
 * @param {Step | undefined} step
 * @param {string} side
 */
function showScreen(step, side) {
  const sides = tabs([
    ["Action", () => screenshot(step?.before ?? -1, step?.path ?? [])],
    ["After", () => screenshot(step?.after ?? -1, [])],
  ]);
  sides.show(side);
  phone.replaceChildren(sides.element);
}

/**
 * @param {number} index
 * @param {[number, number][]} path
 */
function screenshot(index, path) {
  if (!screens[index]) return box("empty", ["No screenshot"]);
  const { url, width, height } = screens[index];
  const size = Math.min(width, height) / 18;
  const touch = path
    .slice(0, 1)
    .flatMap(([cx, cy]) => [
      svg("polyline", { class: "stroke", points: path.join(" "), "stroke-width": size / 3 }),
      svg("circle", { class: "touch", cx, cy, r: size, "stroke-width": size / 8 }),
    ]);
  const picture = [svg("image", { href: url, width, height }), ...touch];
  return svg("svg", { class: "screen", viewBox: `0 0 ${width} ${height}`, role: "img" }, picture);
}

/**
 * @param {string} title
 * @param {Item[]} items
 */
function itemList(title, items) {
  const rows = items.map((item) => [
    span("id", item.id || item.row.lane),
    span("words", item.id ? item.words : `${item.words} = ${item.value}`),
    span("time", seconds(item.begin)),
  ]);
  const list = choices(rows, (index) => lanes.choose(items[index]));
  return items.length > 0 && box("section", [html("h3", {}, [title]), list.element]);
}

function taskPanel() {
  const item = lanes.view.selected[0];
  if (!item) return box("empty", ["Choose a step, or a task in the timeline."]);
  /** @type {[string, string][]} */
  const about = [
    [item.id ? "Thread" : "Channel", item.row.lane],
    ["Time", `${item.begin.toFixed(0)} ms, after ${steps[stepAt(item.begin)]?.words ?? "the start"}`],
    item.id ? ["Stop here", `reprise replay TRACE --break-at ${item.id}`] : ["Value", item.value],
  ];
  const effects = item.effects.slice(0, MOST_EFFECTS);
  const [posted, given] = [effects.filter((it) => it.id), effects.filter((it) => !it.id)];
  return box("padded", [
    box("section", [html("h3", {}, [item.words]), facts(about)]),
    itemList(item.id ? "Posted by" : "Given to", lanes.model.chain(item.cause)),
    itemList("Posted", posted),
    itemList("Was given", given),
  ]);
}

/** @returns {[string, () => Node][]} */
function panels() {
  const notes = () => page.notes.map((note) => html("p", {}, [note]));
  const chain = lanes.model.chain(lanes.model.crashed);
  const began = steps[stepAt(chain.at(-1)?.begin ?? 0)]?.words;
  const causes = () => itemList(`The task that crashed and who posted it, back to ${began}`, chain);
  /** @type {[unknown, string, () => Node][]} */
  const all = [
    [crash, "Crash", () => box("padded", [causes(), crash && stack(crash)])],
    [true, "Task", taskPanel],
    [page.exchanges.length, "Network", () => networkPanel(page.exchanges)],
    [Object.keys(page.sensors).length, "Sensors", () => sensorPanel(page.sensors)],
    [page.route.length, "Route", () => routePanel(page.route)],
    [page.frames.length, "Camera", () => cameraPanel(page.frames)],
    [page.clips.length, "Audio", () => audioPanel(page.clips)],
    [true, "About", () => box("padded", [facts(page.facts), ...notes()])],
  ];
  return all.filter(([has]) => has).map(([, name, make]) => [name, make]);
}

lanes.onStep = stepList.choose;
lanes.onItem = (item) => {
  stepList.mark(stepAt(item.begin));
  showScreen(steps[stepAt(item.begin)], item.kind === "input" ? "Action" : "After");
  details.show("Task");
};

const showCrash = () => {
  lanes.select(lanes.model.crashed ? [lanes.model.crashed] : []);
  stepList.mark(steps.length - 1);
  showScreen(steps[steps.length - 1], "After");
  details.show("Crash");
};
const outcome = crash
  ? html("button", { class: "choice crashed", click: showCrash }, [
      span("number", "✕"),
      span("words", shortName(crash)),
    ])
  : box("choice faint", [`The app ${page.schedule.outcome}`]);
stepList.element.append(outcome);
const badge = crash ? span("badge bad", `Crashed: ${shortName(crash)}`) : span("badge", page.schedule.outcome);
document.body.append(
  masthead(page.title, "trace", [span("summary", page.facts[0][1]), badge]),
  html("main", { class: "trace" }, [
    html("aside", {}, [html("h2", {}, ["Steps"]), stepList.element]),
    lanes.element,
    details.element,
    phone,
  ]),
);
if (crash) showCrash();
else if (steps.length) stepList.choose(0);
else details.show("About");
