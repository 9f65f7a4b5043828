// A schedule as rows of items, and the two axes along which they can be laid.

/** @import { Schedule } from "./types.d.ts" */

/**
 * A task, or something that one was given. `from` and `to` are its place on the current axis.
 * @typedef {object} Item
 * @property {string} id Empty for a reading.
 * @property {string} words
 * @property {string} kind
 * @property {string} value
 * @property {number} begin
 * @property {number} end
 * @property {number} from
 * @property {number} to
 * @property {Row} row
 * @property {Item | undefined} cause For a reading, its task.
 * @property {Item[]} effects
 * @property {boolean} silent
 * @property {[number, number][]} waits
 */

/** @typedef {{ lane: string, first: boolean, channel: boolean, index: number, items: Item[] }} Row */

/**
 * The number of leading elements that are `before`.
 * @template T
 * @param {ArrayLike<T>} sorted
 * @param {(element: T) => boolean} before
 */
export function partition(sorted, before) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (before(sorted[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Model {
  /** @type {Row[]} */ rows = [];
  /** @type {Item[]} */ tasks = [];
  /** @type {Item[]} */ readings = [];
  /** While the axis is the order of events: the time of each. @type {Float64Array | null} */ marks = null;

  /** @param {Schedule} schedule */
  constructor(schedule) {
    const { strings } = schedule;
    this.schedule = schedule;
    const lanes = schedule.lanes.map(({ name, rows }) => Array.from({ length: rows }, (_, nth) => this.row(name, nth)));
    for (const [id, words, kind, lane, row, begin, end, cause, silent, waits] of schedule.tasks) {
      const task = { id, words: strings[words], kind: strings[kind], value: "", silent: silent > 0, waits };
      this.tasks.push(this.add(task, lanes[lane][row], begin, end, cause));
    }
    /** @type {Map<number, Row>} */
    const channels = new Map();
    for (const [time, channel, task, site, value] of schedule.readings) {
      const row = channels.get(channel) ?? this.row(strings[channel], 0);
      row.channel = true;
      channels.set(channel, row);
      const reading = { id: "", words: strings[site], kind: "value", value: strings[value], silent: false, waits: [] };
      this.readings.push(this.add(reading, row, time, time, task));
    }
    /** @type {Item | undefined} */
    this.crashed = this.tasks[schedule.crashed];
  }

  /**
   * @param {string} lane
   * @param {number} nth
   * @returns {Row}
   */
  row(lane, nth) {
    const row = { lane, first: nth === 0, channel: false, index: this.rows.length, items: [] };
    this.rows.push(row);
    return row;
  }

  /**
   * @param {Pick<Item, "id" | "words" | "kind" | "value" | "silent" | "waits">} part
   * @param {Row} row
   * @param {number} begin
   * @param {number} end
   * @param {number} poster
   * @returns {Item}
   */
  add({ id, words, kind, value, silent, waits }, row, begin, end, poster) {
    const cause = this.tasks[poster];
    const item = { id, words, kind, value, silent, waits, row, begin, end, from: begin, to: end, cause, effects: [] };
    row.items.push(item);
    cause?.effects.push(item);
    return item;
  }

  /** @param {boolean} byOrder Whether each start and end of the app's tasks takes the same room. */
  lay(byOrder) {
    const loud = this.tasks.filter((task) => !task.silent);
    const times = byOrder ? [0, this.schedule.duration].concat(loud.flatMap((task) => [task.begin, task.end])) : null;
    this.marks = times && Float64Array.from(times).sort();
    for (const item of this.tasks.concat(this.readings)) {
      item.from = this.place(item.begin);
      item.to = this.place(item.end);
    }
  }

  /** @param {number} time */
  place(time) {
    const { marks } = this;
    if (!marks) return time;
    const passed = partition(marks, (mark) => mark <= time);
    const next = Math.max(1, Math.min(marks.length - 1, passed));
    return next - 1 + (time - marks[next - 1]) / (marks[next] - marks[next - 1] || 1);
  }

  /** @param {number} place */
  time(place) {
    return this.marks ? this.marks[Math.max(0, Math.min(this.marks.length - 1, Math.round(place)))] : place;
  }

  /**
   * An item, the task that posted it, and so on.
   * @param {Item | undefined} item
   */
  chain(item) {
    const chain = [];
    for (let link = item; link && chain.length < 50; link = link.cause) chain.push(link);
    return chain;
  }

  /** @param {string} query */
  search(query) {
    const wanted = query.toLowerCase();
    const texts = new Set(this.schedule.strings.filter((text) => text.toLowerCase().includes(wanted)));
    const matches = (/** @type {Item} */ item) => texts.has(item.words) || texts.has(item.value) || item.id === wanted;
    const found = this.tasks.concat(this.readings).filter(matches);
    return found.sort((a, b) => a.begin - b.begin);
  }
}
