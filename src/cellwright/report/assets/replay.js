"use strict";
// Plays the scenes that report/replay.py writes. Names reach the page through textContent alone.
{
  // Pixels below the top of a row
  const RAIL_Y = 56;
  const GRIPPER_Y = 80;
  const STATION_Y = 118;
  const NAME_Y = 148;

  const GRIPPER_PITCH = 13;
  const PART_RADIUS = 5;
  const LONGEST_NAME = 22;

  function set(element, attributes) {
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }

  function add(parent, tag, attributes = {}, text = "") {
    const element = document.createElementNS(parent.namespaceURI, tag);
    element.textContent = text;
    return parent.appendChild(set(element, attributes));
  }

  function shortened(name, longest) {
    const letters = [...name];
    if (letters.length <= longest) return name;
    const tail = Math.floor(longest / 3);
    return `${letters.slice(0, longest - tail - 1).join("")}…${letters.slice(-tail).join("")}`;
  }

  /** The last of the spans that has started by `time`. */
  const latest = (spans, time) => spans.findLast(([start]) => start <= time);

  function current(spans, time) {
    const span = latest(spans, time);
    return span && time < span[1] ? span : undefined;
  }

  function positionAt(mover, time) {
    const move = latest(mover.moves, time);
    if (!move) return mover.position;
    const [start, end, origin, target, ramp] = move;
    if (time >= end) return target;
    const speed = (target - origin) / (end - start - ramp);
    if (time - start < ramp) return origin + (speed * (time - start) ** 2) / (2 * ramp);
    if (end - time < ramp) return target - (speed * (end - time) ** 2) / (2 * ramp);
    return origin + speed * (time - start - ramp / 2);
  }

  function clockText(seconds) {
    const twoDigits = String(seconds % 60).padStart(2, "0");
    return `${Math.floor(seconds / 60)}:${twoDigits} min`;
  }

  /** Writes a row's names level if they fit and upright if not. Returns the height that they take. */
  function drawNames(svg, row, width) {
    const y = row.top + NAME_Y;
    const names = row.places.map(({ name }) => add(svg, "text", { class: "name" }, shortened(name, LONGEST_NAME)));
    const lengths = names.map((name) => name.getComputedTextLength());
    const lefts = row.centres.map((x, i) => Math.max(0, Math.min(x - lengths[i] / 2, width - lengths[i])));
    const fit = lefts.every((left, i) => i === 0 || lefts[i - 1] + lengths[i - 1] + 6 <= left);
    names.forEach((name, i) => {
      const upright = `translate(${row.centres[i] + 4} ${y - 10}) rotate(-90)`;
      set(name, fit ? { x: lefts[i], y } : { transform: upright, "text-anchor": "end" });
    });
    return fit ? 10 : Math.max(...lengths);
  }

  function drawStation(svg, scene, row, index) {
    const place = row.places[index];
    const [x, y] = [row.centres[index], row.top + STATION_Y];
    const half = Math.max(1, Math.min(17, row.pitch / 2 - 2));
    add(svg, "line", { class: "leader", x1: row.x(place.position), y1: row.top + GRIPPER_Y, x2: x, y2: y - 14 });
    const group = add(svg, "g", { transform: `translate(${x} ${y})` });
    const tip = add(group, "title");
    const box = add(group, "rect", { x: -half, y: -14, width: 2 * half, height: 28, rx: 3 });
    add(group, "path", { class: "cross", d: "M-8-8L8 8M-8 8L8-8" });
    const part = add(group, "circle", { class: "part", r: PART_RADIUS });
    const show = (time) => {
      const state = scene.states[current(place.spells, time)?.[2]];
      set(box, { class: `station ${state?.tone ?? ""}` });
      set(part, { visibility: current(place.occupied, time) ? "visible" : "hidden" });
      tip.textContent = `${place.name} at ${place.position} m${state ? `: ${state.label}` : ""}`;
    };
    return { x, y, show };
  }

  function drawGripper(group, gripper, offset, stations) {
    const arm = add(group, "line", { class: "arm", x1: offset, y1: RAIL_Y });
    const part = add(group, "circle", { class: "part", r: PART_RADIUS });
    return (time, left, top) => {
      let [x, y, holding] = [offset, GRIPPER_Y, gripper.holding];
      const transfer = latest(gripper.transfers, time);
      if (transfer) {
        const [start, end, place, isPick] = transfer;
        holding = isPick || time < end;
        if (time < end) {
          const done = (time - start) / (end - start);
          const lowered = isPick ? 1 - done : done;
          x += (stations[place].x - left - x) * lowered;
          y += (stations[place].y - top - y) * lowered;
        }
      }
      set(arm, { x2: x, y2: y });
      set(part, { cx: x, cy: y, visibility: holding ? "visible" : "hidden" });
    };
  }

  function drawMover(svg, mover, number, rows, stations, width) {
    const group = add(svg, "g", { class: "mover" });
    add(group, "title", {}, mover.name);
    const count = mover.grippers.length;
    const grippers = mover.grippers.map((gripper, index) =>
      drawGripper(group, gripper, (index - (count - 1) / 2) * GRIPPER_PITCH, stations),
    );
    const half = (count * GRIPPER_PITCH) / 2 + 1;
    add(group, "rect", { class: "carriage", x: -half, y: RAIL_Y - 7, width: 2 * half, height: 14, rx: 3 });
    // Neighbours' names stand at two heights, so that they stay apart when the gantries meet.
    const name = add(group, "text", { y: RAIL_Y - 12 - 13 * (number % 2) }, shortened(mover.name, 14));
    const length = name.getComputedTextLength();
    return (time) => {
      const position = positionAt(mover, time);
      const row = rows.find(({ to }) => position <= to) ?? rows.at(-1);
      const x = row.x(position);
      set(group, { transform: `translate(${x} ${row.top})` });
      set(name, { x: Math.max(-x, Math.min(-length / 2, width - x - length)) });
      for (const show of grippers) show(time, x, row.top);
    };
  }

  /** Draws the scene at the picture's present width. Returns the function that shows a moment. */
  function drawScene(svg, scene) {
    svg.replaceChildren();
    const width = svg.clientWidth;
    const rows = layOutRail(scene.places, scene.extent, width);
    const stations = [];
    let top = 0;
    for (const row of rows) {
      row.top = top;
      add(svg, "line", { class: "rail", x1: 0, x2: width, y1: top + RAIL_Y, y2: top + RAIL_Y });
      const metres = (value) => `${Number(value.toFixed(1))} m`;
      add(svg, "text", { class: "metres", y: top + 14 }, metres(row.from));
      add(svg, "text", { class: "metres", x: width, y: top + 14, "text-anchor": "end" }, metres(row.to));
      stations.push(...row.places.map((_, index) => drawStation(svg, scene, row, index)));
      top += NAME_Y + drawNames(svg, row, width);
    }
    set(svg, { viewBox: `0 0 ${width} ${top}` });
    const movers = scene.movers.map((mover, number) => drawMover(svg, mover, number, rows, stations, width));
    return (time) => {
      for (const station of stations) station.show(time);
      for (const show of movers) show(time);
    };
  }

  function setUp(figure) {
    const scene = JSON.parse(figure.dataset.scene);
    const [svg, button, scrubber, speed, clock, delivered] = [
      "svg", "button", "input", "select", ".clock", ".delivered",
    ].map((selector) => figure.querySelector(selector));
    for (const factor of scene.speeds) speed.add(new Option(`${factor}×`, factor, false, factor === scene.speed));
    let showScene = drawScene(svg, scene);
    let time = scene.start;
    let frame = null; // the pending animation frame, while playing

    function goTo(moment) {
      time = Math.min(moment, scene.end);
      showScene(Math.max(scene.start + 1e-3, Math.min(time, scene.end - 1e-3))); // spells are cut at both ends
      scrubber.value = (time - scene.start) / (scene.end - scene.start);
      clock.textContent = clockText(Math.round(time - scene.start));
      delivered.textContent = scene.deliveries.filter((delivery) => delivery <= time).length;
    }

    function pause() {
      cancelAnimationFrame(frame);
      frame = null;
      button.textContent = "Play";
    }

    function play(before) {
      button.textContent = "Pause";
      frame = requestAnimationFrame((now) => {
        // A hidden tab gets no frames; do not leap ahead on coming back.
        goTo(time + Math.min((now - (before ?? now)) / 1000, 0.25) * speed.value);
        if (time < scene.end) play(now);
        else pause();
      });
    }

    button.addEventListener("click", () => {
      if (frame !== null) return pause();
      if (time >= scene.end) goTo(scene.start);
      play();
    });
    scrubber.addEventListener("input", () =>
      goTo(scene.end - (1 - scrubber.value) * (scene.end - scene.start)),
    );
    addEventListener("resize", () => {
      showScene = drawScene(svg, scene);
      goTo(time);
    });
    goTo(scene.start);
  }

  document.querySelectorAll(".replay").forEach(setUp);
}
