// A line chart.

import { roundStep, svg } from "./dom.js";

/**
 * @param {number[]} numbers
 * @returns {[number, number]} The least and the greatest, which are never the same.
 */
export function extent(numbers) {
  const low = numbers.reduce((a, b) => Math.min(a, b), numbers[0] ?? 0);
  const high = numbers.reduce((a, b) => Math.max(a, b), low);
  return high - low > Math.abs(low) * 1e-9 + 1e-12 ? [low, high] : [low, low + Math.max(1, Math.abs(low))];
}

/**
 * @param {[number, number][][]} lines Each point is seconds and a value.
 * @param {{ width: number, height: number, filled?: boolean }} shape
 */
export function chart(lines, { width, height, filled }) {
  const [left, bottom, top] = [48, height - 22, 10];
  const [start, end] = extent(lines.flat().map(([time]) => time));
  const [low, high] = extent(lines.flat().map(([, value]) => value));
  const x = (/** @type {number} */ time) => left + ((time - start) / (end - start)) * (width - left - 20);
  const y = (/** @type {number} */ value) => bottom - ((value - low) / (high - low)) * (bottom - top);
  const parts = [];
  for (const value of ticks(low, high, 4)) {
    parts.push(svg("line", { class: "grid", x1: left, x2: width - 20, y1: y(value), y2: y(value) }));
    parts.push(svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, [`${value}`]));
  }
  for (const time of ticks(start, end, 8)) {
    parts.push(svg("text", { x: x(time), y: height - 5, "text-anchor": "middle" }, [`${time} s`]));
  }
  lines.forEach((line, index) => {
    const points = line.map(([time, value]) => `${x(time).toFixed(1)},${y(value).toFixed(1)}`).join(" ");
    if (filled)
      parts.push(svg("polygon", { class: "area", points: `${left},${bottom} ${points} ${x(end)},${bottom}` }));
    // A line of one point is drawn as a dot.
    parts.push(
      svg("polyline", { class: `line s${index % 4}`, points: line.length > 1 ? points : `${points} ${points}` }),
    );
  });
  return svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img" }, parts);
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} parts
 */
function ticks(low, high, parts) {
  const step = roundStep(high - low, parts);
  const all = Array.from({ length: parts + 1 }, (_, nth) => (Math.ceil(low / step) + nth) * step);
  return all.filter((tick) => tick <= high).map((tick) => Number(tick.toPrecision(10)));
}
