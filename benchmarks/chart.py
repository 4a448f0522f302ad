"""The bar chart on the performance page."""

_LEFT, _LONGEST, _ROW = 160, 400, 30


def draw_chart(ratios, highlighted):
    scale, height = _LONGEST / max(ratios.values()), _ROW * len(ratios) + 50
    title = "CPU for a move, against the relay (less is better)"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="620" height="{height}" '
        'font-family="sans-serif" font-size="14" fill="#1b2130">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{_LEFT}" y="24" font-weight="bold">{title}</text>',
    ]
    for row, name in enumerate(sorted(ratios, key=ratios.get)):
        y, width = 40 + row * _ROW, round(ratios[name] * scale)
        colour = "#8fb2ff" if name.startswith("ours") else "#9aa3b2"
        colour = "#2457c5" if name == highlighted else colour
        parts += [
            f'<text x="{_LEFT - 8}" y="{y + 16}" text-anchor="end">{name}</text>',
            f'<rect x="{_LEFT}" y="{y}" width="{width}" height="22" fill="{colour}"/>',
            f'<text x="{_LEFT + width + 6}" y="{y + 16}">{ratios[name]:.2f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
