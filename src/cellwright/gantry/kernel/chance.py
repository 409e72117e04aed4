"""Draws of times."""

import math

from cellwright.core.jit import jit, jit_apart
from cellwright.core.jit_random import uniform
from cellwright.gantry.kernel.records import Line, Record, Shape


@jit
def draw(line: Line, time: Record, stream: Record) -> float:
    """A time that is absent is zero."""
    return float(time.a) if time.shape_code <= Shape.CONSTANT.value else _draw_at_random(line, time, stream)


@jit_apart
def _draw_at_random(line: Line, time: Record, stream: Record) -> float:
    shape, a, b, c = time.shape_code, float(time.a), float(time.b), float(time.c)
    u = uniform(stream)
    if shape == Shape.UNIFORM:
        return a + (b - a) * u
    if shape == Shape.TRIANGULAR:
        if u * (c - a) < b - a:
            return a + math.sqrt(u * (c - a) * (b - a))
        return c - math.sqrt((1.0 - u) * (c - a) * (c - b))
    if shape == Shape.EXPONENTIAL:
        return -a * math.log(u)
    if shape == Shape.ERLANG:
        total = math.log(u)
        for _ in range(int(b) - 1):
            total += math.log(uniform(stream))
        return -a / b * total
    if shape == Shape.LOGNORMAL:
        variance = math.log1p((b / a) ** 2)
        normal = math.sqrt(-2.0 * math.log(u)) * math.cos(2.0 * math.pi * uniform(stream))
        return a * math.exp(math.sqrt(variance) * normal - variance / 2.0)
    return float(line.samples[int(a) + int(u * b)])  # a is where the samples begin, b how many there are
