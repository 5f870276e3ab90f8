"""Small SVG plots: measurements as dots, expectations as lines."""

import math
from dataclasses import dataclass, field
from html import escape

Points = list[tuple[float, float]]

COLORS = ["#1c7ed6", "#e8590c", "#2f9e44", "#9c36b5"]
WIDTH, HEIGHT = 620, 300
LEFT, RIGHT, TOP, BOTTOM = 64, 430, 14, 254


@dataclass
class Series:
    name: str
    dots: Points = field(default_factory=list)
    line: Points = field(default_factory=list)


@dataclass
class Plot:
    x_label: str
    y_label: str
    series: list[Series]

    def svg(self) -> str:
        points = [point for series in self.series for point in series.dots + series.line]
        x_ticks, y_ticks = ticks([x for x, _ in points]), ticks([y for _, y in points])

        def across(x: float) -> str:
            return f"{LEFT + (RIGHT - LEFT) * (x - x_ticks[0]) / (x_ticks[-1] - x_ticks[0]):.1f}"

        def down(y: float) -> str:
            return f"{BOTTOM + (TOP - BOTTOM) * (y - y_ticks[0]) / (y_ticks[-1] - y_ticks[0]):.1f}"

        parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>']
        for x in x_ticks:
            parts.append(f'<path d="M{across(x)} {TOP}V{BOTTOM}" stroke="#e3e5e8"/>')
            parts.append(text(f"{x:g}", f'x="{across(x)}" y="{BOTTOM + 16}" text-anchor="middle"'))
        for y in y_ticks:
            parts.append(f'<path d="M{LEFT} {down(y)}H{RIGHT}" stroke="#e3e5e8"/>')
            parts.append(text(f"{y:g}", f'x="{LEFT - 6}" y="{down(y)}" dy="4" text-anchor="end"'))
        parts.append(text(self.x_label, f'x="{(LEFT + RIGHT) // 2}" y="{HEIGHT - 10}" text-anchor="middle"'))
        parts.append(
            text(self.y_label, f'transform="translate(16 {HEIGHT // 2 - 16}) rotate(-90)" text-anchor="middle"')
        )
        for index, series in enumerate(self.series):
            color, row = COLORS[index % len(COLORS)], TOP + 10 + 20 * index
            if series.line:
                line = " ".join(f"{across(x)},{down(y)}" for x, y in series.line)
                parts.append(f'<polyline points="{line}" fill="none" stroke="{color}" stroke-width="1.5"/>')
                parts.append(f'<path d="M{RIGHT + 12} {row}h20" stroke="{color}" stroke-width="1.5"/>')
            places = [(across(x), down(y)) for x, y in series.dots] + [(str(RIGHT + 22), str(row))] * bool(series.dots)
            parts += [f'<circle cx="{x}" cy="{y}" r="3" fill="{color}"/>' for x, y in places]
            parts.append(text(series.name, f'x="{RIGHT + 38}" y="{row + 4}"'))
        head = f'width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="12" fill="#343a40"'
        return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {head}>', *parts, "</svg>\n"])


def text(words: str, attributes: str) -> str:
    return f"<text {attributes}>{escape(words)}</text>"


def ticks(values: list[float]) -> list[float]:
    """Round numbers, evenly spaced, that span the values."""
    low, high = min(values), max(values)
    span = (high - low) or 1.0
    power = 10.0 ** math.floor(math.log10(span / 6))
    gap = next(power * factor for factor in (1, 2, 5, 10) if span <= 6 * power * factor)
    first = math.floor(low / gap + 0.02)
    return [gap * n for n in range(first, max(math.ceil(high / gap - 0.02), first + 1) + 1)]
