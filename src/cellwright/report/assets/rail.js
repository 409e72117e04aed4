"use strict";
// Where things stand in the replay, in pixels. A long rail wraps into rows, like lines of text.

const RAIL_MARGIN = 24;
const LEAST_PITCH = 24; // between the centres of two stations
const FULL_PITCH = 44;

/** Splits the places into rows of about equal length, keeping those of one position together. */
function splitIntoRows(places, width) {
  const rowCount = Math.ceil(places.length / Math.max(1, Math.floor(width / LEAST_PITCH) + 1));
  const rows = [[]];
  places.forEach((place, index) => {
    const isDue = index >= (rows.length * places.length) / rowCount;
    if (isDue && place.position > places[index - 1].position) rows.push([]);
    rows.at(-1).push(place);
  });
  return rows;
}

/** Moves sorted points at least `pitch` apart, within low and high, as evenly to both sides as it can. */
function spread(points, pitch, low, high) {
  const clusters = [];
  for (const point of points) {
    let cluster = { count: 1, sum: point };
    const first = ({ count, sum }) =>
      Math.max(low, Math.min(sum / count - (pitch * (count - 1)) / 2, high - pitch * (count - 1)));
    while (clusters.length && clusters.at(-1).first + pitch * clusters.at(-1).count > first(cluster)) {
      const before = clusters.pop();
      cluster = { count: before.count + cluster.count, sum: before.sum + cluster.sum };
    }
    clusters.push({ ...cluster, first: first(cluster) });
  }
  return clusters.flatMap(({ count, first }) => Array.from({ length: count }, (_, i) => first + i * pitch));
}

/** Each row has its stretch of rail, `x(position)` along it, and the centre of each station's box. */
function layOutRail(places, [low, high], width) {
  const [left, right] = [RAIL_MARGIN, width - RAIL_MARGIN];
  const rows = splitIntoRows(places, right - left);
  const borders = rows.slice(1).map((row, index) => (rows[index].at(-1).position + row[0].position) / 2);
  return rows.map((row, index) => {
    const [from, to] = [borders[index - 1] ?? low, borders[index] ?? high];
    const x = (position) => left + ((position - from) / (to - from)) * (right - left);
    const points = row.map((place) => x(place.position));
    // Boxes shrink before they move, so that a gantry stands right above the station that it serves.
    const closest = Math.min(FULL_PITCH, ...points.slice(1).map((point, i) => point - points[i]));
    const pitch = Math.min(Math.max(LEAST_PITCH, closest), (right - left) / Math.max(1, row.length - 1));
    return { places: row, from, to, x, pitch, centres: spread(points, pitch, left, right) };
  });
}
