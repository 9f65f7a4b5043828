// A timeline that can be zoomed, dragged, searched and clicked.

import { box, html, seconds, span } from "./dom.js";
import { Model, partition } from "./model.js";
import { GUTTER, Painter, ROW } from "./painter.js";

/** @import { Item } from "./model.js" */
/** @import { Schedule } from "./types.d.ts" */

/** How near to an item a click must be, in pixels. */
const REACH = 6;
const LEGEND = ["input", "message", "worker", "upcall", "framework"];

export class Lanes {
  /** @type {(item: Item) => void} */ onItem = () => {};
  /** @type {(index: number) => void} */ onStep = () => {};
  /** @type {Item[]} */ found = [];
  pending = false;

  /** @param {Schedule} schedule */
  constructor(schedule) {
    this.model = new Model(schedule);
    this.canvas = html("canvas", { tabindex: 0, "aria-label": "Timeline: + and - zoom, the arrow keys move" });
    this.painter = new Painter(this.canvas, this.model, () => this.redraw());
    this.view = this.painter.view;
    const content = box("rows", [this.canvas]);
    content.style.height = `${this.painter.head + this.model.rows.length * ROW + 4}px`;
    this.scroller = html("div", { class: "scroller", scroll: () => this.redraw() }, [content]);
    this.count = span("count faint", "");
    this.range = span("range faint", "");
    this.order = html("button", { class: "order", title: "Give every task the same room" }, ["By order"]);
    this.order.onclick = () => this.lay(!this.model.marks);
    this.element = box("lanes", [this.toolbar(), this.scroller]);
    this.listen();
    this.fit();
    new ResizeObserver(() => this.redraw()).observe(this.scroller);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.redraw();
  }

  toolbar() {
    const search = html("input", { type: "search", placeholder: "Search tasks and values", "aria-label": "Search" });
    search.oninput = () => this.search(search.value.trim());
    search.onkeydown = (event) => event.key !== "Enter" || this.next(event.shiftKey ? -1 : 1);
    const legend = LEGEND.map((name) => span(`key ${name}`, name));
    return box("toolbar", [
      search,
      this.count,
      box("legend", legend),
      this.range,
      this.order,
      html("button", { class: "out", title: "Zoom out", click: () => this.zoom(2) }, ["−"]),
      html("button", { class: "in", title: "Zoom in", click: () => this.zoom(0.5) }, ["+"]),
      html("button", { class: "fit", click: () => this.fit() }, ["Fit"]),
    ]);
  }

  listen() {
    const { canvas, painter, view } = this;
    let dragged = 0;
    canvas.onwheel = (event) => {
      if (event.offsetX < GUTTER) return;
      event.preventDefault();
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.pan(event.deltaX);
      else this.zoom(Math.exp(event.deltaY * (event.deltaMode ? 0.05 : 0.002)), painter.place(event.offsetX));
    };
    canvas.onpointerdown = (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (event.buttons) {
        dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
        this.scroller.scrollTop -= event.movementY;
        return this.pan(-event.movementX);
      }
      const item = this.hit(event);
      canvas.title = item ? `${item.words} ${item.value}` : "";
      canvas.style.cursor = item ? "pointer" : "";
    };
    canvas.onclick = (event) => {
      if (dragged > 4 || event.offsetX < GUTTER) return;
      const [item, place] = [this.hit(event), painter.place(event.offsetX + REACH)];
      if (item) this.choose(item);
      if (event.offsetY >= painter.head) return;
      this.onStep(partition(this.model.schedule.steps, (step) => this.model.place(step.time) <= place) - 1);
    };
    canvas.onkeydown = (event) => {
      const factor = { "+": 0.5, "=": 0.5, "-": 2 }[event.key];
      if (factor) this.zoom(factor, (view.from + view.to) / 2);
      this.pan({ ArrowLeft: -80, ArrowRight: 80 }[event.key] ?? 0);
    };
  }

  /** @param {MouseEvent} event */
  hit({ offsetX, offsetY }) {
    const { painter } = this;
    if (offsetY < painter.head || offsetX < GUTTER) return undefined;
    const items = this.model.rows[Math.floor((offsetY - painter.head + this.view.scroll) / ROW)]?.items ?? [];
    const first = partition(items, (item) => painter.x(item.to) < offsetX - REACH);
    const last = partition(items, (item) => painter.x(item.from) <= offsetX + REACH);
    const distance = (/** @type {Item} */ item) =>
      Math.max(painter.x(item.from) - offsetX, offsetX - painter.x(item.to), 0) + (item.silent ? REACH : 0);
    return items.slice(first, last).sort((a, b) => distance(a) - distance(b))[0];
  }

  redraw() {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame(() => {
      const { model, view, scroller } = this;
      this.pending = false;
      view.scroll = scroller.scrollTop;
      if (scroller.clientWidth > GUTTER) this.painter.paint(scroller.clientWidth, scroller.clientHeight);
      const shown = model.time(view.to) - model.time(view.from);
      this.range.textContent = shown < 1000 ? `${Number(shown.toPrecision(3))} ms` : seconds(shown);
    });
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  show(from, to) {
    const whole = Math.max(1, this.model.place(this.model.schedule.duration));
    const width = Math.max(0.01, Math.min(to - from, whole * 1.2));
    this.view.from = Math.max(whole * -0.02, Math.min(from, whole * 1.18 - width));
    this.view.to = this.view.from + width;
    this.redraw();
  }

  fit() {
    this.show(-1e18, 1e18);
  }

  /** @param {boolean} byOrder */
  lay(byOrder) {
    this.model.lay(byOrder);
    this.order.setAttribute("aria-pressed", String(byOrder));
    this.fit();
  }

  /**
   * @param {number} factor
   * @param {number} [around] By default the selection, if it is in view.
   */
  zoom(factor, around) {
    const { from, to, selected } = this.view;
    const centre = around ?? selected.find((item) => item.from > from && item.from < to)?.from ?? (from + to) / 2;
    const scale = Math.max(factor, 0.01 / (to - from));
    this.show(centre + (from - centre) * scale, centre + (to - centre) * scale);
  }

  /** @param {number} pixels */
  pan(pixels) {
    this.show(this.painter.place(GUTTER + pixels), this.painter.place(this.painter.width + pixels));
  }

  /** @param {Item[]} items They are selected, and the first is brought into view. */
  select(items) {
    const { view, scroller } = this;
    view.selected = items;
    this.redraw();
    if (!items[0]) return;
    const [{ from, row }, half] = [items[0], (view.to - view.from) / 2];
    if (items[0].to < view.from || from > view.to) this.show(from - half, from + half);
    const lowest = this.painter.head + (row.index + 1) * ROW - scroller.clientHeight;
    scroller.scrollTop = Math.min(row.index * ROW, Math.max(scroller.scrollTop, lowest));
  }

  /** @param {Item} item */
  choose(item) {
    this.select([item]);
    this.onItem(item);
  }

  /** @param {string} query */
  search(query) {
    this.found = query ? this.model.search(query) : [];
    this.view.matches = query ? new Set(this.found) : null;
    this.count.textContent = query ? `${this.found.length} found` : "";
    this.redraw();
  }

  /** @param {number} direction */
  next(direction) {
    const { found } = this;
    if (!found.length) return;
    const current = found.indexOf(this.view.selected[0]);
    const index = current < 0 ? 0 : (current + direction + found.length) % found.length;
    this.count.textContent = `${index + 1} of ${found.length}`;
    this.choose(found[index]);
  }
}
