"use strict";
// What the pages share. Names from a scene only ever become text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

const EVENT_COLORS = { begin: "#2f76cc", end: "#8a94a6", enter: "#1fa08a", exit: "#8a5cc9", collect: "#e8822a" };

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function swatch(color) {
  const made = element("span", { className: "swatch" });
  made.style.background = color;
  return made;
}

const toUrl = (path) => "./" + path.split("/").map(encodeURIComponent).join("/");
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function short(value, digits = 3) {
  if (typeof value !== "number") return "";
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size !== 0 && (size < 1e-3 || size >= 1e6) ? rounded.toExponential() : String(rounded);
}

// A length or a speed under a nanometre, or that a second, is what rounding has left of 0.
const withoutNoise = (value) => (Math.abs(value) < 1e-9 ? 0 : value);

// Round values from `low` to `high`, about `count` of them.
function ticks(low, high, count) {
  const least = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((digit) => digit * power >= least);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) + 1 - first }, (_, index) => (first + index) * step);
}

// The index of the first item for which `holds` is true, in a list where it stays true from there on.
function firstWhere(items, holds) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

// The step that the whole page shows.
class Clock {
  step = 0;
  listeners = [];

  constructor(dt, steps) {
    Object.assign(this, { dt, steps, duration: dt * Math.max(steps, 1) });
  }

  set(step) {
    this.step = Math.max(0, Math.min(this.steps, Math.round(step)));
    this.listeners.forEach((listener) => listener());
  }

  // A choice by the user, which also stops the player.
  jump(step) {
    this.onjump();
    this.set(step);
  }
}

// A canvas with a time axis and a cursor. `paint` draws above the axis, and `pick` turns a pointer into a step.
function chart(clock, { height, left, paint, pick = (time) => time / clock.dt }) {
  const canvas = element("canvas", {});
  const cursor = element("div", { className: "cursor" });
  const box = element("div", { className: "chart" }, canvas, cursor);
  box.style.height = `${height}px`;
  const span = () => box.clientWidth - left - 8;
  const xOf = (time) => left + (span() * time) / clock.duration;
  const moveCursor = () => (cursor.style.left = `${xOf(clock.step * clock.dt)}px`);
  box.repaint = () => {
    const [pen, style] = [canvas.getContext("2d"), getComputedStyle(box)];
    [canvas.width, canvas.height] = [box.clientWidth * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    const text = (words, x, y, textAlign) => {
      Object.assign(pen, { textAlign, fillStyle: style.getPropertyValue("--faint") }).fillText(words, x, y);
    };
    const rule = (y) => Object.assign(pen, { fillStyle: style.getPropertyValue("--rule") }).fillRect(left, y, span(), 1);
    for (const time of ticks(0, clock.duration, Math.max(span() / 70, 1))) {
      text(`${short(time, 6)} s`, xOf(time), height - 8, time > 0.96 * clock.duration ? "right" : "center");
    }
    paint({ pen, xOf, text, rule, bottom: height - 18 });
    moveCursor();
  };
  box.onpointerdown = box.onpointermove = (pointer) => {
    if (pointer.buttons !== 1) return;
    const { x, y } = box.getBoundingClientRect();
    const perPixel = clock.duration / span();
    clock.jump(pick((pointer.clientX - x - left) * perPixel, pointer.clientY - y, perPixel));
  };
  new ResizeObserver(box.repaint).observe(box);
  clock.listeners.push(moveCursor);
  return box;
}
