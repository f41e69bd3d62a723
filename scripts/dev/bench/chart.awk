# SPDX-License-Identifier: GPL-2.0
# Draws the figures that have a target as bars on a logarithmic scale; see table.awk for the input.

function x(ratio) {
	return 340 + 130 * log((ratio < 0.1 ? 0.1 : ratio) / 0.1) / log(10)
}

BEGIN {
	FS = "\t"
}

$6 {
	y = 30 + 24 * rows++
	ratio = $5 / $2
	gsub(/&/, "\\&amp;", $1)
	gsub(/</, "\\&lt;", $1)
	bars = bars sprintf("<text x='332' y='%d' text-anchor='end'>%s</text>\n", y + 13, $1)
	bars = bars sprintf("<rect x='340' y='%d' width='%d' height='17' fill='%s'/>\n", y,
		x(ratio) - 340, ratio < $6 ? "#d98a3d" : "#4a8fc7")
	bars = bars sprintf("<path d='M%d %dv21' stroke='#000' stroke-width='2'/>\n", x($6), y - 2)
	bars = bars sprintf("<text x='%d' y='%d'>%.3g</text>\n", x(ratio > $6 ? ratio : $6) + 6,
		y + 13, ratio)
}

END {
	bottom = 34 + 24 * rows
	printf "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='%d'", bottom + 24
	print " font-family='sans-serif' font-size='12'>\n<rect width='100%' height='100%' fill='#fff'/>"
	print "<text x='340' y='18'>Times as fast as the baseline; the black mark is the target</text>"
	for (tick = 0.1; tick <= 100; tick *= 10) {
		printf "<path d='M%d 26V%d' stroke='#ccc'/>\n", x(tick), bottom
		printf "<text x='%d' y='%d' text-anchor='middle'>%g</text>\n", x(tick), bottom + 15, tick
	}
	print bars "</svg>"
}
