// Builds the elements that every page has. An app's text only ever becomes a text node.

/** @import { Crash } from "./types.d.ts" */
/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | ((event: any) => void)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function is a listener for the event of that name.
 * @param {Child[]} children
 * @returns {E}
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function html(tag, attributes = {}, children = []) {
  return furnish(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, children = []) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string} name
 * @param {Child[]} children
 */
export function box(name, children = []) {
  return html("div", { class: name }, children);
}

/**
 * @param {string} name
 * @param {string} words
 */
export function span(name, words) {
  return html("span", { class: name }, [words]);
}

/** @returns {any} */
export function pageData() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "");
}

/** @param {number} millis */
export function seconds(millis) {
  return `${(millis / 1000).toFixed(2)} s`;
}

/**
 * @param {string} title
 * @param {string} kind
 * @param {Child[]} badges
 */
export function masthead(title, kind, badges) {
  document.title = `${title}: ${kind}`;
  return html("header", {}, [span("brand", "Reprise"), html("h1", {}, [title]), span("kind", kind), ...badges]);
}

/** @param {[string, string][]} pairs */
export function facts(pairs) {
  const terms = pairs.flatMap(([name, value]) => [html("dt", {}, [name]), html("dd", {}, [value])]);
  return html("dl", {}, terms);
}

/**
 * A column of buttons, of which one is chosen.
 * @param {Child[][]} rows
 * @param {(index: number) => void} chosen
 */
export function choices(rows, chosen) {
  /** @type {HTMLElement | undefined} */
  let current;
  /** @param {number} index */
  const mark = (index) => {
    current?.removeAttribute("aria-current");
    current = buttons[index];
    current?.setAttribute("aria-current", "true");
    current?.scrollIntoView({ block: "nearest" });
  };
  /** @param {number} index */
  const choose = (index) => {
    if (!buttons[index]) return;
    mark(index);
    chosen(index);
  };
  const buttons = rows.map((row, index) => {
    /** @param {KeyboardEvent} event */
    const keydown = (event) => {
      const next = index + ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? 0);
      if (next === index) return;
      event.preventDefault();
      buttons[next]?.focus();
      choose(next);
    };
    return html("button", { class: "choice", click: () => choose(index), keydown }, row);
  });
  return { element: box("choices", buttons), mark, choose };
}

/**
 * Tabs whose content is made when they are shown.
 * @param {[string, () => Node][]} pages
 */
export function tabs(pages) {
  const content = box("tab-content");
  /** @param {string} wanted */
  const show = (wanted) => {
    pages.forEach(([name, make], index) => {
      buttons[index].setAttribute("aria-selected", String(name === wanted));
      if (name === wanted) content.replaceChildren(make());
    });
  };
  const buttons = pages.map(([name]) => html("button", { role: "tab", click: () => show(name) }, [name]));
  return { element: box("tabs", [html("nav", { role: "tablist" }, buttons), content]), show };
}

/** @param {Crash} crash */
export function stack(crash) {
  const frames = crash.frames.map((frame) => box(frame === crash.location ? "frame own" : "frame", [`at ${frame}`]));
  const heading = [html("strong", {}, [crash.exception]), span("faint", ` on thread ${crash.thread}`)];
  return box("stack", [box("exception", [...heading, box("message", [crash.message])]), ...frames]);
}

/** @param {Crash} crash */
export function shortName(crash) {
  return crash.exception.split(".").pop() ?? "";
}

/**
 * A round step that divides a range into about so many parts.
 * @param {number} range
 * @param {number} parts
 */
export function roundStep(range, parts) {
  const power = 10 ** Math.floor(Math.log10(range / parts));
  return power * ([1, 2, 5].find((factor) => power * factor * parts >= range) ?? 10);
}
