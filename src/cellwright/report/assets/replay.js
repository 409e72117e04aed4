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
  const HALF_HEIGHT = 14; // of a station
  const MOST_PARTS_DRAWN = 2; // in a station; one that holds more shows a count
  const CORNER_RADIUS = { store: 0, drawer: 10 };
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
    const names = row.places.map(({ name, form }) =>
      add(svg, "text", { class: form === "off" ? "name off" : "name" }, shortened(name, LONGEST_NAME)),
    );
    const lengths = names.map((name) => name.getComputedTextLength());
    const lefts = row.centres.map((x, i) => Math.max(0, Math.min(x - lengths[i] / 2, width - lengths[i])));
    const fit = lefts.every((left, i) => i === 0 || lefts[i - 1] + lengths[i - 1] + 6 <= left);
    names.forEach((name, i) => {
      const upright = `translate(${row.centres[i] + 4} ${y - 10}) rotate(-90)`;
      set(name, fit ? { x: lefts[i], y } : { transform: upright, "text-anchor": "end" });
    });
    return fit ? 10 : Math.max(...lengths);
  }

  /** Shows a part in the colour of its type, or nothing if there is no type. */
  const showPart = (part, type) =>
    set(part, { visibility: type ? "visible" : "hidden", fill: type?.colour ?? "none" });

  /** The parts in a station, one by one. Like drawCount, returns what shows a list of their types. */
  function drawParts(group, capacity) {
    const parts = Array.from({ length: capacity }, (_, slot) =>
      add(group, "circle", { class: "part", r: PART_RADIUS, cy: (slot - (capacity - 1) / 2) * -GRIPPER_PITCH }),
    );
    return (held) => parts.forEach((part, slot) => showPart(part, held[slot]));
  }

  /** The number of parts over the capacity. A store also fills from the bottom, with a layer for each type. */
  function drawCount(group, place, half, types) {
    const layers = (place.form === "store" ? types : []).map((type, index) => {
      const fill = index ? type.colour : "var(--level)"; // the first type is white, like an empty store
      return [type, add(group, "rect", { class: "level", x: 0.5 - half, width: 2 * half - 1, style: `fill: ${fill}` })];
    });
    const count = add(group, "text", { class: "count", y: 0 });
    add(group, "text", { class: "capacity", y: 10 }, `/${place.capacity}`);
    return (held) => {
      count.textContent = held.length;
      let y = HALF_HEIGHT - 0.5;
      for (const [type, layer] of layers) {
        const height = ((2 * HALF_HEIGHT - 1) * held.filter((one) => one === type).length) / place.capacity;
        set(layer, { y: (y -= height), height });
      }
    };
  }

  function drawStation(svg, scene, row, index) {
    const place = row.places[index];
    const [x, y] = [row.centres[index], row.top + STATION_Y];
    const half = Math.max(1, Math.min(17, row.pitch / 2 - 2));
    add(svg, "line", { class: "leader", x1: row.x(place.position), y1: row.top + GRIPPER_Y, x2: x, y2: y - HALF_HEIGHT });
    const group = add(svg, "g", { class: `place ${place.form === "station" ? "" : place.form}`, transform: `translate(${x} ${y})` });
    const tip = add(group, "title");
    const rx = CORNER_RADIUS[place.form] ?? 3;
    const box = add(group, "rect", { x: -half, y: -HALF_HEIGHT, width: 2 * half, height: 2 * HALF_HEIGHT, rx });
    add(group, "path", { class: "cross", d: "M-8-8L8 8M-8 8L8-8" });
    const isCounted = place.form === "store" || place.capacity > MOST_PARTS_DRAWN;
    const showHeld = isCounted ? drawCount(group, place, half, scene.types) : drawParts(group, place.capacity);
    const show = (time) => {
      const state = scene.states[current(place.spells, time)?.[2]];
      const held = place.occupied.filter(([from, to]) => from <= time && time < to).map((span) => scene.types[span[2]]);
      set(box, { class: `station ${state?.tone ?? ""}` });
      showHeld(held);
      const facts = [
        place.form === "off" ? "Switched off" : state?.label,
        (isCounted || place.capacity > 1) && `${held.length}/${place.capacity}`,
        ...new Set(held.map(({ name }) => name)),
      ].filter(Boolean);
      tip.textContent = `${place.name} at ${place.position} m${facts.length ? `: ${facts.join(", ")}` : ""}`;
    };
    return { x, y, show };
  }

  /** An arrow from where a conveyor is loaded to its exit, above the stations between. */
  function drawBelt(svg, from, to) {
    if (from.y !== to.y) return; // the rail wraps between them, and the names have to do
    const [top, side] = [from.y - HALF_HEIGHT, 6 * Math.sign(to.x - from.x)];
    const path = `M${from.x + side} ${top}v-10H${to.x - side}v9m-3-4l3 4l3-4`;
    add(svg, "path", { class: "belt", d: path });
  }

  function drawGripper(group, gripper, offset, stations, types) {
    const arm = add(group, "line", { class: "arm", x1: offset, y1: RAIL_Y });
    const part = add(group, "circle", { class: "part", r: PART_RADIUS });
    return (time, left, top) => {
      let [x, y, holding] = [offset, GRIPPER_Y, gripper.holding];
      const transfer = latest(gripper.transfers, time);
      if (transfer) {
        const [start, end, place, isPick, type] = transfer;
        holding = isPick || time < end ? type : null;
        if (time < end) {
          const done = (time - start) / (end - start);
          const lowered = isPick ? 1 - done : done;
          x += (stations[place].x - left - x) * lowered;
          y += (stations[place].y - top - y) * lowered;
        }
      }
      set(arm, { x2: x, y2: y });
      showPart(set(part, { cx: x, cy: y }), types[holding]);
    };
  }

  function drawMover(svg, scene, mover, number, rows, stations, width) {
    const group = add(svg, "g", { class: "mover" });
    const tip = add(group, "title");
    const count = mover.grippers.length;
    const grippers = mover.grippers.map((gripper, index) =>
      drawGripper(group, gripper, (index - (count - 1) / 2) * GRIPPER_PITCH, stations, scene.types),
    );
    const half = (count * GRIPPER_PITCH) / 2 + 1;
    const carriage = add(group, "rect", { x: -half, y: RAIL_Y - 7, width: 2 * half, height: 14, rx: 3 });
    add(group, "path", { class: "cross", d: `M-4 ${RAIL_Y - 4}l8 8m-8 0l8-8` });
    // Neighbours' names stand at two heights, so that they stay apart when the gantries meet.
    const name = add(group, "text", { y: RAIL_Y - 12 - 13 * (number % 2) }, shortened(mover.name, 14));
    const length = name.getComputedTextLength();
    return (time) => {
      const position = positionAt(mover, time);
      const row = rows.find(({ to }) => position <= to) ?? rows.at(-1);
      const x = row.x(position);
      set(group, { transform: `translate(${x} ${row.top})` });
      const isDown = current(mover.failures, time);
      set(carriage, { class: isDown ? "carriage fault" : "carriage" });
      tip.textContent = isDown ? `${mover.name}: Down` : mover.name;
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
    scene.places.forEach(({ leadsTo }, index) => leadsTo !== null && drawBelt(svg, stations[index], stations[leadsTo]));
    set(svg, { viewBox: `0 0 ${width} ${top}` });
    const movers = scene.movers.map((mover, number) => drawMover(svg, scene, mover, number, rows, stations, width));
    return (time) => {
      for (const station of stations) station.show(time);
      for (const show of movers) show(time);
    };
  }

  function setUp(figure) {
    const scene = JSON.parse(figure.dataset.scene);
    const [svg, button, scrubber, speed, clock, delivered, scrapped] = [
      "svg", "button", "input", "select", ".clock", ".delivered", ".scrapped",
    ].map((selector) => figure.querySelector(selector));
    for (const factor of scene.speeds) speed.add(new Option(`${factor}×`, factor, false, factor === scene.speed));
    let showScene = drawScene(svg, scene);
    const section = figure.closest("section");
    let time = scene.start;
    let frame = null; // the pending animation frame, while playing

    function goTo(moment) {
      time = Math.min(moment, scene.end);
      showScene(Math.max(scene.start + 1e-3, Math.min(time, scene.end - 1e-3))); // spells are cut at both ends
      scrubber.value = (time - scene.start) / (scene.end - scene.start);
      clock.textContent = clockText(Math.round(time - scene.start));
      const soFar = (times) => times.filter((one) => one <= time).length;
      delivered.textContent = soFar(scene.deliveries);
      if (scrapped) scrapped.textContent = soFar(scene.scrapped);
    }

    /** The rails of one line keep the same time. The one that the reader last used leads. */
    function lead(moment) {
      goTo(moment);
      for (const other of players) if (other.figure !== figure && other.section === section) other.follow(time);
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
        lead(time + Math.min((now - (before ?? now)) / 1000, 0.25) * speed.value);
        if (time < scene.end) play(now);
        else pause();
      });
    }

    button.addEventListener("click", () => {
      if (frame !== null) return pause();
      lead(time < scene.end ? time : scene.start);
      play();
    });
    scrubber.addEventListener("input", () =>
      lead(scene.end - (1 - scrubber.value) * (scene.end - scene.start)),
    );
    addEventListener("resize", () => {
      showScene = drawScene(svg, scene);
      goTo(time);
    });
    goTo(scene.start);
    return { figure, section, follow: (moment) => (pause(), goTo(moment)) };
  }

  const players = [...document.querySelectorAll(".replay")].map(setUp);
}
