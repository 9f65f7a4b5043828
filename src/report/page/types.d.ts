// What the Rust side writes into a page. Times are milliseconds, and -1 stands for none.

/** Id, words, kind, lane, row, begin, end, cause, whether it is silent, and waits. Texts are places in `strings`. */
export type TaskRow = [string, number, number, number, number, number, number, number, number, [number, number][]];

/** Time, channel, task, site and value. */
export type ReadingRow = [number, number, number, number, number];

export interface Crash {
  exception: string;
  message: string | null;
  frames: string[];
  thread: string;
  /** The innermost frame of the app's own code. */
  location: string | null;
}

export interface Step {
  time: number;
  words: string;
  task: number;
  /** Where the finger went, in pixels of the screen. */
  path: [number, number][];
  /** Places in `screens`. */
  before: number;
  after: number;
}

export interface Screen {
  url: string;
  width: number;
  height: number;
}

export interface Schedule {
  strings: string[];
  duration: number;
  lanes: { name: string; rows: number }[];
  tasks: TaskRow[];
  readings: ReadingRow[];
  steps: Step[];
  screens: Screen[];
  crash: Crash | null;
  crashed: number;
  outcome: string;
}

export interface Message {
  headers: [string, string][];
  body: string;
}

export interface Exchange {
  time: number;
  duration: number;
  method: string;
  url: string;
  status: string;
  request: Message;
  response: Message;
}

export interface TracePage {
  title: string;
  facts: [string, string][];
  notes: string[];
  schedule: Schedule;
  exchanges: Exchange[];
  sensors: Record<string, [number, number[]][]>;
  /** Time, latitude and longitude. */
  route: [number, number, number][];
  frames: { time: number; url: string; caption: string }[];
  clips: { time: number; url: string; caption: string }[];
}

export interface Access {
  words: string;
  /** Its task. */
  work: string;
}

/** A place in `schedules`, and the places there of the accesses' tasks. */
export interface Order {
  schedule: number;
  tasks: number[];
}

export interface Race {
  field: string;
  kind: string;
  verdict: string;
  reason: string;
  replay: string | null;
  /** In their recorded order. */
  accesses: Access[];
  recorded: Order | null;
  flipped: Order | null;
}

export interface RacesPage {
  title: string;
  schedules: Schedule[];
  races: Race[];
}

export interface FuzzPage {
  title: string;
  facts: [string, string][];
  /** Seconds, and the methods covered by then. */
  curve: [number, number][];
  states: { label: string; facts: [string, string][] }[];
  edges: [number, number, string][];
  crashes: { crash: Crash; standing: string; replay: string; steps: string[] }[];
}
