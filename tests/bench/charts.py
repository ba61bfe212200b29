"""Charts as SVG. Both kinds have logarithmic axes, so equal distances are equal ratios."""
import math

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#d0d0d0"
WIDTH = 640


def text(x: float, y: float, words: str, anchor: str = "start", colour: str = "black") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str = GREY) -> str:
    return f'<path d="M{x1:.0f} {y1:.0f}L{x2:.0f} {y2:.0f}" stroke="{colour}"/>'


def page(title: str, height: int, parts: list[str]) -> str:
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        ' font-family="sans-serif" font-size="12">',
        f"<title>{title}</title>", '<rect width="100%" height="100%" fill="white"/>',
        text(WIDTH / 2, 20, title, "middle"), *parts, "</svg>\n"])


def ratio_chart(title: str, ratios: dict[str, float]) -> str:
    """One bar for each row, which starts at 1."""
    left, right, top, pitch = 110, WIDTH - 60, 36, 20
    low = min(-1, math.floor(math.log2(min(ratios.values()))))
    high = max(1, math.ceil(math.log2(max(ratios.values()))))
    bottom = top + pitch * len(ratios)

    def x(ratio: float) -> float:
        return left + (right - left) * (math.log2(ratio) - low) / (high - low)

    parts: list[str] = []
    for power in range(low, high + 1):
        parts += [line(x(2**power), top, x(2**power), bottom, GREY if power else "black"),
                  text(x(2**power), bottom + 16, f"{2**power:.4g}", "middle")]
    for index, (row, ratio) in enumerate(ratios.items()):
        y, (start, end) = top + pitch * index, sorted((x(1), x(ratio)))
        parts += [text(left - 8, y + 14, row, "end"),
                  f'<rect x="{start:.0f}" y="{y + 3}" width="{end - start:.1f}" height="14"'
                  f' fill="{BLUE if ratio >= 1 else ORANGE}"/>',
                  text(end + 4, y + 14, f"{ratio:.{2 if ratio < 10 else 0}f}")]
    return page(title, bottom + 28, parts)


def size_name(power: int) -> str:
    return f"{2 ** (power % 10)} {('B', 'KiB', 'MiB', 'GiB')[power // 10]}"


def sweep_chart(title: str, curves: dict[str, dict[int, float]]) -> str:
    """One curve for each operation, of its figure by size in bytes."""
    left, right, top, bottom = 60, WIDTH - 30, 36, 300
    sizes = [size for curve in curves.values() for size in curve]
    values = [value for curve in curves.values() for value in curve.values()]
    first, last = min(sizes).bit_length() - 1, max(sizes).bit_length() - 1
    low, high = math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 1

    def x(size: int) -> float:
        return left + (right - left) * (math.log2(size) - first) / (last - first)

    def y(value: float) -> float:
        return bottom - (bottom - top) * (math.log10(value) - low) / (high - low)

    parts: list[str] = []
    for power in range(last, first - 1, -3):
        parts += [line(x(2**power), top, x(2**power), bottom),
                  text(x(2**power), bottom + 16, size_name(power), "middle")]
    for power in range(low, high + 1):
        parts += [line(left, y(10**power), right, y(10**power)),
                  text(left - 6, y(10**power) + 4, f"{10**power:g}", "end")]
    for index, (name, curve) in enumerate(curves.items()):
        colour = (BLUE, ORANGE, GREEN)[index % 3]
        points = " ".join(f"{x(size):.0f},{y(value):.0f}" for size, value in curve.items())
        parts += [f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>',
                  text(right - 8, bottom - 44 + 16 * index, name, "end", colour)]
    return page(title, bottom + 28, parts)
