"""Small inline SVG charts. Each is labelled for screen readers, and its figures also stand in a table."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup, escape

Values = Sequence[float | None]

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 200, 44, 40, 12, 28
MOST_LABELS = 7
STRIP = 220


def trend(
    title: str,
    labels: Sequence[str],
    lines: Mapping[str, Values],
    low: Values = (),
    high: Values = (),
    is_share: bool = False,
) -> Markup:
    """A line for each series. `low` and `high` are the first one's interval."""
    known = [value for values in (*lines.values(), low, high) for value in values if value is not None]
    if not known:
        return Markup()
    # A cramped axis would make noise look like change.
    step = 0.25 if is_share else 0.5
    top = max(math.ceil(max(known) / step) * step, 1 if is_share else 5)
    bottom = 0 if is_share else min(math.floor(min(known) / step) * step, 3)

    def x(place: int) -> float:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * (place + 0.5) / len(labels), 1)

    def y(value: float) -> float:
        return round(TOP + (HEIGHT - TOP - BOTTOM) * (top - value) / (top - bottom), 1)

    marks = []
    steps = round((top - bottom) / step)
    for tick in (bottom + step * count for count in range(0, steps + 1, steps // 9 + 1)):
        marks.append(f'<path class="grid" d="M{LEFT} {y(tick)}H{WIDTH - RIGHT}"/>')
        marks.append(_text(LEFT - 6, y(tick) + 4, f"{tick:.0%}" if is_share else f"{tick:.1f}", "end"))
    for place in range(len(labels) - 1, -1, -math.ceil(len(labels) / MOST_LABELS)):
        marks.append(_text(x(place), HEIGHT - 8, labels[place][:16]))
    for place, (start, end) in enumerate(zip(low, high, strict=True)):
        if start is not None and end is not None:
            marks.append(f'<path class="range" d="M{x(place)} {y(start)}V{y(end)}"/>')
    key = []
    for number, (name, values) in enumerate(lines.items()):
        points = " ".join(f"{x(place)},{y(value)}" for place, value in enumerate(values) if value is not None)
        dots = "".join(f"M{point}h0" for point in points.split())
        style = f"series-{number % 6}"
        marks.append(
            f'<polyline class="line {style}" points="{points}"/><path class="dots {style}" d="{dots}"/>'
        )
        sample = (
            f'<svg width="26" height="8" aria-hidden="true"><path class="line {style}" d="M0 4h26"/></svg>'
        )
        key.append(f"<span>{sample} {escape(name)}</span>")
    chart = _svg(title, WIDTH, HEIGHT, marks, "wide")
    return Markup(f"<figure>{chart}<figcaption>{escape(title)} {' '.join(key)}</figcaption></figure>")


def interval(
    score: float | None, low: float | None, high: float | None, beside: float | None = None
) -> Markup:
    """One score on the scale from 1 to 5, with its interval and a mark to compare it with."""
    if score is None:
        return Markup()

    def x(value: float) -> float:
        return round(8 + (STRIP - 16) * (value - 1) / 4, 1)

    marks = [f'<path class="grid" d="M8 9H{STRIP - 8}{"".join(f"M{x(tick)} 5v8" for tick in range(1, 6))}"/>']
    if low is not None and high is not None:
        marks.append(f'<path class="range" d="M{x(low)} 9H{x(high)}"/>')
    if beside is not None:
        marks.append(f'<path class="beside" d="M{x(beside)} 0v18"/>')
    marks.append(f'<path class="dots big series-0" d="M{x(score)} 9h0"/>')
    return Markup(_svg(f"{score:.2f} on the scale from 1 to 5", STRIP, 18, marks))


def answers(result: Any) -> Markup:
    """A result's answers at each grade, worst first, as one bar."""
    counts = [getattr(result, f"n{grade}") for grade in range(1, 6)]
    marks, start = [], 0.0
    for grade, count in enumerate(counts, 1):
        if width := STRIP * count / sum(counts):
            marks.append(f'<rect class="grade-{grade}" x="{start:.1f}" width="{width:.1f}" height="14"/>')
            start += width
    return Markup(_svg("The share of answers at each grade", STRIP, 14, marks))


def histogram(title: str, scores: Sequence[float]) -> Markup:
    """In steps of a quarter point."""
    counts = [0] * 16
    for score in scores:
        counts[min(int((score - 1) * 4), 15)] += 1
    width, floor = (WIDTH - LEFT - RIGHT) / len(counts), HEIGHT - BOTTOM
    marks = [f'<path class="grid" d="M{LEFT} {floor}H{WIDTH - RIGHT}"/>']
    marks += [_text(LEFT + width * 2 * half, HEIGHT - 8, f"{1 + half / 2:g}") for half in range(9)]
    for place, count in enumerate(counts):
        if count:
            left, height = LEFT + width * place, (floor - 2 * TOP) * count / max(counts)
            marks.append(
                f'<rect class="bar" x="{left + 1:.1f}" y="{floor - height:.1f}" '
                f'width="{width - 2:.1f}" height="{height:.1f}"/>'
            )
            marks.append(_text(left + width / 2, floor - height - 4, f"{count:,}"))
    spoken = ", ".join(f"{count} from {1 + place / 4:g}" for place, count in enumerate(counts) if count)
    chart = _svg(f"{title} {spoken}", WIDTH, HEIGHT, marks, "wide")
    return Markup(f"<figure>{chart}<figcaption>{escape(title)}</figcaption></figure>")


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _svg(label: str, width: int, height: int, marks: list[str], kind: str = "strip") -> str:
    opening = f'<svg class="{kind}" role="img" aria-label="{escape(label)}" viewBox="0 0 {width} {height}">'
    return "".join([opening, *marks, "</svg>"])
