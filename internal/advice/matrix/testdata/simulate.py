"""The worked example's simulation in plain Python, with the same draws in the same order.

Usage: simulate.py ROUNDS. Prints the fastest round's seconds and the results as JSON.
"""

import json
import math
import random
import sys
import time
from typing import Callable

WEIGHTS = [0.5, 0.3, 0.2]
EFFECTIVE = [[7.0, 6.0, 9.0], [5.0, 7.0, 5.0], [4.0, 10.0, 4.0]]
RUNS, SEED, NOISE, CONCENTRATION = 2000, 7, 1.0, 20.0


def gamma(draw: Callable[[], float], shape: float) -> float:
    d = shape - 1 / 3
    c = 1 / math.sqrt(9 * d)
    while True:
        x = math.sqrt(-2 * math.log(1 - draw())) * math.cos(2 * math.pi * draw())
        t = 1 + c * x
        if t <= 0:
            continue
        v = t * t * t
        u = 1 - draw()
        if u < 1 - 0.0331 * x**4 or math.log(u) < x * x / 2 + d * (1 - v + math.log(v)):
            return d * v


def quantile(ordered: list[float], q: float) -> float:
    h = (len(ordered) - 1) * q
    low = ordered[math.floor(h)]
    return low + (ordered[math.ceil(h)] - low) * (h - math.floor(h))


def simulate() -> list[list[float]]:
    draw = random.Random(SEED).random
    count = len(EFFECTIVE)
    credit = [[0.0] * count for _ in EFFECTIVE]
    history: list[list[float]] = [[] for _ in EFFECTIVE]
    for _ in range(RUNS):
        gammas = [gamma(draw, CONCENTRATION * w) for w in WEIGHTS]
        whole = math.fsum(gammas)
        weights = [g / whole for g in gammas]
        totals = []
        for row, past in zip(EFFECTIVE, history):
            total = 0.0
            for weight, score in zip(weights, row):
                total += weight * min(10.0, max(0.0, score + NOISE * (2 * draw() - 1)))
            totals.append(total)
            past.append(total)
        order = sorted(range(count), key=totals.__getitem__, reverse=True)
        tolerance = 1e-9 * max(1.0, totals[order[0]])
        first = 0
        while first < count:
            end = first + 1
            while end < count and totals[order[first]] - totals[order[end]] <= tolerance:
                end += 1
            for option in order[first:end]:
                for place in range(first, end):
                    credit[option][place] += 1 / (end - first)
            first = end
    results = []
    for shares, past in zip(credit, history):
        past.sort()
        figures = [c / RUNS for c in shares] + [quantile(past, q) for q in (0.05, 0.5, 0.95)]
        results.append([round(x, 4) for x in figures])
    return results


def main() -> None:
    fastest = math.inf
    for _ in range(int(sys.argv[1])):
        start = time.perf_counter()
        results = simulate()
        fastest = min(fastest, time.perf_counter() - start)
    print(json.dumps({"seconds": fastest, "results": results}))


if __name__ == "__main__":
    main()
