// The panels that show what the network and the hardware gave the app.

import { chart, extent } from "./chart.js";
import { box, choices, facts, html, seconds, span, svg } from "./dom.js";

/** @import { Exchange, Message, TracePage } from "./types.d.ts" */

const METRES_PER_DEGREE = 111195;

/**
 * @param {string} title
 * @param {Message} message
 */
function messagePanel(title, { headers, body }) {
  return box("section", [html("h3", {}, [title]), facts(headers), body && html("pre", {}, [body])]);
}

/** @param {Exchange[]} exchanges */
export function networkPanel(exchanges) {
  const detail = box("detail");
  const rows = exchanges.map(({ status, method, url, time }) => [
    span(/^[123]\d\d/.test(status) ? "status good" : "status bad", /^\d/.test(status) ? status.slice(0, 3) : "failed"),
    span("words", `${method} ${url}`),
    span("time", seconds(time)),
  ]);
  const list = choices(rows, (index) => {
    const { method, url, status, duration, request, response } = exchanges[index];
    const answer = `${status}, after ${Math.round(duration)} ms`;
    detail.replaceChildren(messagePanel(`${method} ${url}`, request), messagePanel(answer, response));
  });
  list.choose(0);
  return box("split", [list.element, detail]);
}

/** @param {TracePage["sensors"]} sensors */
export function sensorPanel(sensors) {
  const plots = Object.entries(sensors).map(([name, readings]) => {
    const axes = readings[0][1].map((_, axis) => axis);
    const line = (/** @type {number} */ axis) =>
      readings.map(([time, values]) => /** @type {[number, number]} */ ([time / 1000, values[axis] ?? 0]));
    const keys = axes.map((axis) => span(`key s${axis % 4}`, "xyzw"[axis] ?? `${axis}`));
    const heading = html("h3", {}, [name, ...(axes.length > 1 ? keys : [])]);
    return box("section", [heading, chart(axes.map(line), { width: 820, height: 170 })]);
  });
  return box("padded", plots);
}

/** @param {TracePage["route"]} route */
export function routePanel(route) {
  const shrink = Math.cos((route[0][1] * Math.PI) / 180);
  const points = route.map(([, north, east]) => [
    (((east - route[0][2] + 540) % 360) - 180) * shrink * METRES_PER_DEGREE,
    (route[0][1] - north) * METRES_PER_DEGREE,
  ]);
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => extent(points.map((point) => point[axis])));
  const scale = Math.min(480 / (right - left), 220 / (bottom - top));
  const placed = points.map(([x, y]) => [
    260 + (x - (left + right) / 2) * scale,
    130 + (y - (top + bottom) / 2) * scale,
  ]);
  const words = route.map(([time, north, east]) => `${north.toFixed(6)}, ${east.toFixed(6)} at ${seconds(time)}`);
  const dots = placed.map(([cx, cy], index) => {
    const end = index === 0 ? "first" : index === route.length - 1 ? "last" : "";
    return svg("circle", { class: `fix ${end}`, cx, cy, r: end ? 6 : 2.5 }, [svg("title", {}, [words[index]])]);
  });
  const line = svg("polyline", { class: "line s0", points: placed.join(" ") });
  const metres = points
    .slice(1)
    .reduce((sum, [x, y], nth) => sum + Math.hypot(x - points[nth][0], y - points[nth][1]), 0);
  return box("padded beside", [
    svg("svg", { class: "map", viewBox: "0 0 520 260", role: "img" }, [line, ...dots]),
    facts([
      ["From", words[0]],
      ["To", words[words.length - 1]],
      ["Length", `${Math.round(metres)} m`],
    ]),
  ]);
}

/** @param {TracePage["frames"]} frames */
export function cameraPanel(frames) {
  const figures = frames.map(({ time, url, caption }) =>
    html("figure", {}, [
      html("img", { src: url, alt: caption }),
      html("figcaption", {}, [`${caption} at ${seconds(time)}`]),
    ]),
  );
  return box("padded gallery", figures);
}

/** @param {TracePage["clips"]} clips */
export function audioPanel(clips) {
  const players = clips.map(({ time, url, caption }) =>
    box("section", [html("h3", {}, [`${caption}, from ${seconds(time)}`]), html("audio", { controls: "", src: url })]),
  );
  return box("padded", players);
}
