# SPDX-License-Identifier: GPL-2.0
# Turns label, seconds, megabytes, baseline, its seconds and target into rows of a Markdown table.

function duration(seconds) {
	return seconds < 1 ? sprintf("%.0f ms", seconds * 1000) : sprintf("%.1f s", seconds)
}

BEGIN {
	FS = "\t"
	if (heading)
		print "| Job | Time | Peak memory | Baseline | Times as fast | Target |\n|---|--:|--:|---|--:|---|"
}

{
	ratio = $5 / $2
	printf "| %s | %s | %.0f MB | %s | %s | %s |\n", $1, duration($2), $3,
		$4 ? $4 ", " duration($5) : "", $4 ? sprintf(ratio < 10 ? "%.2f" : "%.1f", ratio) : "",
		$6 ? $6 (ratio < $6 ? ", **missed**" : "") : ""
}
