"""Movers' positions over time, above bands for the places' states, as a Plotly figure."""

from collections.abc import Iterator
from itertools import cycle, pairwise
from statistics import fmean

from cellwright.core.sections import Form, Move, Mover, Place, Scene, State, TimeDistance, Tone, Transfer
from cellwright.report import palette
from cellwright.report.plots import Json, axis, figure, plain

LABEL_PX = 14
BAND_PX = 10
FRAME_PX = 170  # legend, time axis and range slider
SLIDER_PX = 40
LEAST_PX, ONE_PAGE_PX, MOST_PX = 360, 710, 1700  # heights of the rail
LABEL_LETTERS = 22
MOVES_IN_VIEW = 40  # of the busiest mover, before the reader pans
RAMP_STEPS = 4
DIGITS = 4
OUTLINE = {"color": palette.INK, "width": 1}


def time_distance(block: TimeDistance) -> Json:
    scene = block.scene
    chart = _Chart(scene)
    traces = [chart.band(state) for state in block.bands]
    traces += [chart.path(mover, colour) for mover, colour in zip(scene.movers, cycle(palette.MOVERS))]
    traces += [chart.failures(mover) for mover in scene.movers if mover.failures]
    traces += [chart.marks(is_pick=True), chart.marks(is_pick=False), *chart.type_keys()]
    whole = [chart.time(scene.start), chart.time(scene.end)]
    slider = {"thickness": SLIDER_PX / chart.height_px, "range": whole, "autorange": False}
    longest_name = min(LABEL_LETTERS, max(len(mover.name) for mover in scene.movers))
    return figure(
        traces,
        height=chart.height_px + FRAME_PX,
        barmode="overlay",
        margin={"l": 10, "r": 16 + 7 * longest_name, "t": 36, "b": 44},
        annotations=list(chart.mover_labels()),
        xaxis=axis(
            f"Time in the replay ({chart.unit})",
            range=[whole[0], chart.time(_end_of_view(scene))],
            minallowed=whole[0],
            maxallowed=whole[1],
            rangeslider=slider | {"bordercolor": palette.RULE, "borderwidth": 1},
            showgrid=False,
            ticks="outside",
        ),
        yaxis=axis(
            "",
            range=[chart.low, chart.high],
            fixedrange=True,
            tickvals=[_centre(group) for group in chart.groups],
            ticktext=[_label(group) for group in chart.groups],
        ),
    )


class _Chart:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.unit, self.unit_s = ("min", 60) if scene.end - scene.start > 300 else ("s", 1)
        self.height_px = _height_px(scene)
        low, high = scene.extent
        self.metres_per_px = (high - low) / (self.height_px - 2 * LABEL_PX)
        self.label_m = LABEL_PX * self.metres_per_px
        self.low, self.high = low - self.label_m, high + self.label_m
        # Places too close for a label each share one, and divide the band between them.
        self.groups: list[list[Place]] = []
        for place in scene.places:
            if self.groups and place.position - _centre(self.groups[-1]) < self.label_m:
                self.groups[-1].append(place)
            else:
                self.groups.append([place])

    def time(self, seconds: float) -> float:
        return round((seconds - self.scene.start) / self.unit_s, DIGITS)

    def band(self, state: State) -> Json:
        bars: Json = {"base": [], "x": [], "y": [], "width": [], "hovertext": []}
        for group in self.groups:
            width = BAND_PX * self.metres_per_px / len(group)
            for lane, place in enumerate(group):
                middle = _centre(group) + (lane - (len(group) - 1) / 2) * width
                for spell in place.spells:
                    if spell.state == state:
                        bars["base"].append(self.time(spell.start))
                        bars["x"].append(round((spell.end - spell.start) / self.unit_s, DIGITS))
                        bars["y"].append(round(middle, DIGITS))
                        bars["width"].append(round(width, DIGITS))
                        bars["hovertext"].append(plain(place.name))
        return bars | {
            "type": "bar",
            "orientation": "h",
            "name": plain(state.label),
            # Work is pale, so that the lines stand out against it.
            "opacity": 0.35 if state.tone == Tone.PRODUCTIVE else 1,
            "marker": {"color": palette.TONES[state.tone]},
            "hoverinfo": "text+name",
        }

    def path(self, mover: Mover, colour: str) -> Json:
        points = [point for move in mover.moves for point in _points(move)]
        if not points or points[0][0] > self.scene.start:
            points.insert(0, (self.scene.start, mover.position))
        points.append((max(self.scene.end, points[-1][0]), points[-1][1]))
        return {
            "name": plain(mover.name),
            "x": [self.time(time) for time, _ in points],
            "y": [round(position, DIGITS) for _, position in points],
            "mode": "lines",
            "line": {"color": colour, "width": 1.4},
            "showlegend": False,
            "hovertemplate": "%{y:.2f} m",
        }

    def failures(self, mover: Mover) -> Json:
        """A thick stretch of its line for each."""
        times: list[float | None] = []
        positions: list[float | None] = []
        for spell in mover.failures:
            stands_at = [mover.position, *(move.target for move in mover.moves if move.start < spell.end)][-1]
            times += [self.time(spell.start), self.time(spell.end), None]
            positions += [stands_at, stands_at, None]
        return {
            "name": f"{plain(mover.name, LABEL_LETTERS)} down",
            "x": times,
            "y": positions,
            "mode": "lines",
            "line": {"color": palette.TONES[Tone.FAULT], "width": 5, "dash": "4px,2px"},
            "hoverinfo": "name",
        }

    def type_keys(self) -> Iterator[Json]:
        """Legend entries alone: the marks carry the colours."""
        for index, name in enumerate(self.scene.types):
            marker = {"size": 9, "color": palette.part_type(index), "line": OUTLINE}
            yield {
                "name": plain(name, LABEL_LETTERS),
                "x": [None],
                "y": [None],
                "mode": "markers",
                "marker": marker,
            }

    def _part(self, transfer: Transfer) -> str:
        kind = self.scene.type_of.get(transfer.part)
        return f"Part {transfer.part}" + ("" if kind is None else f" ({plain(self.scene.types[kind])})")

    def marks(self, is_pick: bool) -> Json:
        marked = [
            (transfer, self.scene.places[transfer.place])
            for mover in self.scene.movers
            for transfer in mover.transfers
            if transfer.is_pick == is_pick
        ]
        by_type = [palette.part_type(self.scene.type_of.get(transfer.part, 0)) for transfer, _ in marked]
        return {
            "name": "Pick" if is_pick else "Drop",
            "x": [self.time((transfer.start + transfer.end) / 2) for transfer, _ in marked],
            "y": [place.position for _, place in marked],
            "hovertext": [f"{self._part(transfer)} at {plain(place.name)}" for transfer, place in marked],
            "hoverinfo": "text+name",
            "mode": "markers",
            "marker": {
                "symbol": "triangle-up" if is_pick else "triangle-down",
                "size": 9 if self.scene.types else 7,
                "color": by_type if self.scene.types else palette.INK if is_pick else "white",
                "line": OUTLINE,
            },
        }

    def mover_labels(self) -> Iterator[Json]:
        """In the right margin, each beside its mover's stretch of rail."""
        floor = self.low
        for mover, colour in zip(self.scene.movers, cycle(palette.MOVERS)):
            usual = fmean([mover.position, *(move.target for move in mover.moves)])
            floor = max(usual, floor + self.label_m)
            yield {
                "text": plain(mover.name, LABEL_LETTERS),
                "font": {"color": colour},
                "showarrow": False,
                "x": 1,
                "xref": "paper",
                "xanchor": "left",
                "xshift": 4,
                "y": (floor - self.low) / (self.high - self.low),
                "yref": "paper",
                "yanchor": "middle",
            }


def _height_px(scene: Scene) -> int:
    """Tall enough for each place to have its own label, if that fits on a sheet of paper."""
    low, high = scene.extent
    gaps = (after.position - before.position for before, after in pairwise(scene.places))
    closest = min((gap for gap in gaps if gap > 0), default=high - low)
    labelled = int(min((LABEL_PX + 1) * (high - low) / closest + 2 * LABEL_PX, ONE_PAGE_PX))
    return min(max(LEAST_PX, labelled, 18 * len(scene.places), 80 * len(scene.movers)), MOST_PX)


def _points(move: Move) -> list[tuple[float, float]]:
    """Enough points to show the two parabolas of a move and the straight part between them."""
    if not move.ramp:
        return [(move.start, move.origin), (move.end, move.target)]
    acceleration = (move.target - move.origin) / (move.end - move.start - move.ramp) / move.ramp
    times = [move.ramp * step / RAMP_STEPS for step in range(RAMP_STEPS + 1)]
    return [
        *((move.start + time, move.origin + acceleration * time**2 / 2) for time in times),
        *((move.end - time, move.target - acceleration * time**2 / 2) for time in reversed(times)),
    ]


def _end_of_view(scene: Scene) -> float:
    crowded = (mover.moves[MOVES_IN_VIEW].end for mover in scene.movers if len(mover.moves) > MOVES_IN_VIEW)
    return min([scene.end, *crowded])


def _centre(group: list[Place]) -> float:
    return fmean(place.position for place in group)


def _label(group: list[Place]) -> str:
    names = ", ".join(f"{place.name} (off)" if place.form == Form.OFF else place.name for place in group)
    if len(group) > 1 and len(names) > LABEL_LETTERS:
        names = f"{plain(group[0].name, LABEL_LETTERS - 3)} +{len(group) - 1}"
    else:
        names = plain(names, LABEL_LETTERS)
    return f'{names}  <span style="color:{palette.MUTED}">{round(_centre(group), 1):g} m</span> '
