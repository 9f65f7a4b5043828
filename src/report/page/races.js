// The page of a search for races: each one in its recorded order and flipped, side by side.

import { box, choices, html, masthead, pageData, span, stack } from "./dom.js";
import { Lanes } from "./lanes.js";

/** @import { Access, Order, RacesPage } from "./types.d.ts" */

/** @type {RacesPage} */
const page = pageData();
const comparison = box("comparison");

/** @param {string} verdict */
function verdictBadge(verdict) {
  return span(`badge ${{ harmful: "bad", benign: "good" }[verdict] ?? ""}`, verdict);
}

/** @param {Order} order */
function orderLanes(order) {
  const lanes = new Lanes(page.schedules[order.schedule]);
  const tasks = order.tasks.flatMap((place) => lanes.model.tasks[place] ?? []);
  lanes.lay(true);
  if (tasks.length) {
    const [from, to] = [Math.min(...tasks.map((task) => task.from)), Math.max(...tasks.map((task) => task.to))];
    const margin = Math.max(4, (to - from) / 2);
    lanes.show(from - margin, to + margin);
  }
  lanes.select(tasks);
  const { crash, outcome } = lanes.model.schedule;
  return [lanes.element, box("padded outcome", [crash ? stack(crash) : box("calm", [`The app ${outcome}`])])];
}

/**
 * @param {string} title
 * @param {Access[]} accesses In this order's order.
 * @param {Order | null} order
 */
function orderColumn(title, accesses, order) {
  const rows = accesses.map((access) => html("li", {}, [access.words, box("faint", [access.work])]));
  const shown = order ? orderLanes(order) : [box("empty", ["This page has no trace of this order."])];
  return box("order-column", [html("h2", {}, [title]), html("ol", {}, rows), ...shown]);
}

/** @param {number} index */
function showRace(index) {
  const race = page.races[index];
  comparison.replaceChildren(
    box("finding", [
      html("h3", {}, [race.field, verdictBadge(race.verdict), span("faint", race.kind)]),
      html("p", {}, [race.reason]),
      race.replay && html("code", {}, [race.replay]),
    ]),
    orderColumn("As recorded", race.accesses, race.recorded),
    orderColumn("The other order", [...race.accesses].reverse(), race.flipped),
  );
}

const list = choices(
  page.races.map((race) => [span("words", race.field.split(".").slice(-2).join(".")), verdictBadge(race.verdict)]),
  showRace,
);
const harmful = page.races.filter((race) => race.verdict === "harmful").length;
document.body.append(
  masthead(page.title, "races", [
    span("summary", `${page.races.length} found`),
    span(harmful ? "badge bad" : "badge good", `${harmful} harmful`),
  ]),
  html("main", { class: "listed" }, [html("aside", {}, [html("h2", {}, ["Races"]), list.element]), comparison]),
);
if (page.races.length) list.choose(0);
else comparison.append(box("empty", ["No race was found."]));
