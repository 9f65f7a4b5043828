// Draws the part of a timeline that is in view. Its work is bounded by the pixels, not by the tasks.

import { roundStep } from "./dom.js";
import { partition } from "./model.js";

/** @import { Item, Model, Row } from "./model.js" */

/**
 * @typedef {object} View
 * @property {number} from
 * @property {number} to
 * @property {number} scroll
 * @property {Item[]} selected
 * @property {Set<Item> | null} matches
 */

export const GUTTER = 132;
export const ROW = 26;
const RULER = 22;
const FILM = 84;
const STEPS = 26;
/** Beyond this many, arrows would only hide the tasks. */
const MOST_ARROWS = 60;

/** @type {Record<string, string>} */
const TINTS = {
  input: "input",
  "device action": "input",
  message: "message",
  thread: "worker",
  job: "worker",
  upcall: "upcall",
  value: "value",
};

export class Painter {
  width = 0;
  height = 0;
  /** @type {Map<string, string>} */ colours = new Map();
  /** @type {View} */ view = { from: 0, to: 1, scroll: 0, selected: [], matches: null };

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Model} model
   * @param {() => void} loaded Called when a screenshot can be drawn.
   */
  constructor(canvas, model, loaded) {
    this.canvas = canvas;
    this.model = model;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.images = model.schedule.screens.map(({ url }) => Object.assign(new Image(), { onload: loaded, src: url }));
    /** The height of what stays in place above the rows. */
    this.head = RULER + STEPS + (this.images.length ? FILM : 0);
  }

  /** @param {number} place */
  x(place) {
    const { from, to } = this.view;
    return Math.max(-1e5, Math.min(1e5, GUTTER + ((place - from) / (to - from)) * (this.width - GUTTER)));
  }

  /** @param {number} x */
  place(x) {
    const { from, to } = this.view;
    return from + ((x - GUTTER) / (this.width - GUTTER)) * (to - from);
  }

  /** @param {Row} row */
  y(row) {
    return this.head + row.index * ROW - this.view.scroll;
  }

  /** @param {string} name */
  ink(name) {
    const colour = this.colours.get(name) ?? getComputedStyle(this.canvas).getPropertyValue(`--${name}`);
    this.colours.set(name, colour);
    this.pen.fillStyle = colour;
    this.pen.strokeStyle = colour;
    return this.pen;
  }

  /**
   * @param {string} words
   * @param {number} x
   * @param {number} y
   * @param {number} room
   */
  label(words, x, y, room) {
    if (room < 28) return;
    const start = words.slice(0, 160);
    const width = this.pen.measureText(start).width;
    this.pen.fillText(width <= room ? start : `${start.slice(0, (start.length * room) / width - 2)}…`, x, y, room);
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  paint(width, height) {
    const { canvas, pen, model } = this;
    [this.width, this.height] = [width, height];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    canvas.style.height = `${height}px`;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    pen.textBaseline = "middle";
    this.colours.clear();
    const first = Math.floor(this.view.scroll / ROW);
    const rows = model.rows.slice(first, first + Math.ceil(height / ROW));
    this.guides();
    const drawn = rows.flatMap((row) => this.items(row));
    this.arrows(drawn);
    this.ink("panel").fillRect(0, 0, GUTTER, height);
    for (const row of rows) {
      this.ink("line").fillRect(0, this.y(row), row.first ? width : 0, 1);
      this.ink(row.channel ? "faint" : "text");
      if (row.first) this.label(row.lane.replace(/^(?:\w+\.)+/, ""), 12, this.y(row) + ROW / 2, GUTTER - 20);
    }
    this.ink("panel").fillRect(0, 0, width, this.head);
    this.ruler();
    this.steps();
    this.ink("panel").fillRect(0, 0, GUTTER, this.head);
    this.ink("text").fillText("Steps", 12, this.head - STEPS / 2);
    this.ink("line").fillRect(GUTTER - 1, 0, 1, height);
    pen.fillRect(0, this.head, width, 1);
  }

  guides() {
    const { model } = this;
    let last = GUTTER - 12;
    this.ink("line");
    for (const step of model.schedule.steps) {
      const x = this.x(model.place(step.time));
      if (x < last + 12 || x > this.width) continue;
      this.pen.fillRect(Math.round(x), 0, 1, this.height);
      last = x;
    }
    if (model.crashed) this.ink("danger").fillRect(this.x(model.crashed.to), 0, 1, this.height);
  }

  ruler() {
    const { from, to } = this.view;
    const step = roundStep(to - from, Math.max(1, (this.width - GUTTER) / 90));
    const digits = this.model.marks ? 3 : Math.max(0, Math.min(7, 3 - Math.floor(Math.log10(step))));
    for (let place = Math.max(0, Math.ceil(from / step)) * step; place < to; place += step) {
      this.ink("line").fillRect(Math.round(this.x(place)), 4, 1, RULER - 8);
      this.ink("faint").fillText(`${(this.model.time(place) / 1000).toFixed(digits)} s`, this.x(place) + 5, RULER / 2);
    }
  }

  steps() {
    const { model, pen } = this;
    const { steps } = model.schedule;
    let [filmed, pinned] = [-1e6, -1e6];
    steps.forEach((step, index) => {
      const x = this.x(model.place(step.time));
      if (x < pinned + 2 || x > this.width || steps[index + 1]?.time === step.time) return;
      pinned = x;
      const next = steps[index + 1] ? this.x(model.place(steps[index + 1].time)) : this.width;
      this.ink("input").fillRect(x, this.head - STEPS + 4, 2, STEPS - 4);
      this.ink("text");
      if (next > GUTTER) this.label(step.words, x + 7, this.head - STEPS / 2, next - x - 12);
      const image = this.images[step.after];
      if (!image?.naturalWidth || x < filmed) return;
      const width = ((FILM - 6) * image.naturalWidth) / image.naturalHeight;
      pen.imageSmoothingQuality = "high";
      pen.drawImage(image, x, RULER + 3, width, FILM - 6);
      this.ink("quiet").strokeRect(x, RULER + 3, width, FILM - 6);
      filmed = x + width + 4;
    });
  }

  /**
   * @param {Row} row
   * @returns {Item[]} Those that got a box of their own.
   */
  items(row) {
    const { items } = row;
    const { from, to, selected, matches } = this.view;
    /** @type {Item[]} */
    const drawn = [];
    let [quiet, loud, found] = [-1e6, -1e6, -1e6];
    this.ink("quiet");
    for (let index = partition(items, (item) => item.to < from); items[index]?.from <= to; index++) {
      const item = items[index];
      const right = this.x(item.to);
      if (matches?.has(item) && right > found + 1) found = right;
      else if (item.silent && right > quiet + 1) {
        quiet = right;
        this.pen.fillRect(this.x(item.from), this.y(row) + ROW - 5, Math.max(1, right - this.x(item.from)), 3);
        continue;
      } else if ((item.silent || right <= loud + 1) && !selected.includes(item)) continue;
      loud = right;
      drawn.push(item);
    }
    drawn.forEach((item, index) => {
      this.bar(item, drawn[index + 1] ? this.x(drawn[index + 1].from) : this.width);
    });
    return drawn;
  }

  /**
   * @param {Item} item
   * @param {number} next Where the next one begins.
   */
  bar(item, next) {
    const { pen, model, view } = this;
    const [left, top] = [Math.max(GUTTER - 8, this.x(item.from)), this.y(item.row) + 5];
    const width = Math.max(4, Math.min(this.width + 8, this.x(item.to)) - left);
    pen.globalAlpha = view.matches && !view.matches.has(item) ? 0.2 : 1;
    this.ink(item === model.crashed ? "danger" : (TINTS[item.kind] ?? "framework")).beginPath();
    if (item.id) pen.roundRect(left, top, width, ROW - 10, 3);
    else pen.arc(left, top + 8, 4, 0, 7);
    pen.fill();
    if (view.selected.includes(item)) {
      pen.lineWidth = 1.5;
      this.ink("text").stroke();
    }
    this.ink("veil");
    let veiled = 0;
    for (const [from, to] of width > 4 ? item.waits : []) {
      const [start, end] = [Math.max(left, this.x(model.place(from))), Math.min(left + width, this.x(model.place(to)))];
      if (end <= Math.max(start, veiled + 1)) continue;
      pen.fillRect(start, top, end - start, ROW - 10);
      veiled = end;
    }
    const words = (item.id ? item.words : item.cause?.kind === "input" ? item.cause.words : item.value).replace(
      /\b(?:[a-z]\w*\.)+(?=[A-Z])/g,
      "",
    );
    const inside = width > 60 || width > next - left - width;
    this.ink(inside ? "on-tint" : item === model.crashed ? "danger" : "faint");
    if (inside) this.label(words, Math.max(left, GUTTER) + 5, top + 8, width - 12);
    else this.label(words, left + width + 5, top + 8, next - left - width - 12);
    pen.globalAlpha = 1;
  }

  /** @param {Item[]} drawn */
  arrows(drawn) {
    const { selected } = this.view;
    const crossing = drawn.filter((item) => item.id && item.cause && item.cause.row !== item.row);
    this.pen.lineWidth = 1;
    this.ink("quiet");
    for (const item of crossing.length <= MOST_ARROWS ? crossing : []) this.arrow(item);
    this.pen.lineWidth = 1.75;
    this.ink("accent");
    for (const item of selected) {
      const effects = item.effects.filter((effect) => effect.id).slice(0, MOST_ARROWS);
      for (const link of this.model.chain(item).concat(effects)) this.arrow(link);
    }
    this.pen.lineWidth = 1;
  }

  /** @param {Item} item The arrow goes to it from its cause. */
  arrow(item) {
    const { pen } = this;
    if (!item.cause) return;
    const [x, fromX] = [this.x(item.from) + 2, this.x(Math.min(item.cause.to, item.from))];
    const down = item.row.index > item.cause.row.index ? 1 : -1;
    const [fromY, y] = [this.y(item.cause.row) + ROW / 2, this.y(item.row) + ROW / 2 - down * 8];
    pen.beginPath();
    pen.moveTo(fromX, fromY);
    pen.bezierCurveTo(fromX + 14, fromY, x, y - down * 22, x, y - down * 4);
    pen.stroke();
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(x - 4, y - down * 7);
    pen.lineTo(x + 4, y - down * 7);
    pen.fill();
  }
}
