# SPDX-License-Identifier: GPL-2.0
# awk -v file=PATH -f plant.awk faults SOURCE
#
# Prints SOURCE with the faults listed for PATH added. Each fault is switched on by its number.
# The distinct names in the list are numbered from 1.

BEGIN { FS = "\t" }

FNR == NR && /^\[/ { section = substr($0, 2, length($0) - 2); next }
FNR == NR && /^(#|$)/ { next }
FNR == NR {
	if (!($1 in number))
		number[$1] = ++names
	if (section == file)
		edits[++edit_count] = $0
	next
}

{ lines[FNR] = $0 }

# Returns the number of the first line, at or after "from", that contains the text.
function seek(text, from, name) {
	while (from <= FNR && !index(lines[from], text))
		from++
	if (from > FNR) {
		print file ": the fault " name " does not fit: there is no '" text "'" >"/dev/stderr"
		exit 1
	}
	return from
}

function plant(name, where, old, new,    pieces, count, i, at, column, on, text) {
	count = split(where, pieces, " > ")
	at = 1
	for (i = 1; i <= count; i++)
		at = seek(pieces[i], at, name)
	at = seek(old, at, name)

	on = "planted_fault == " number[name]
	text = new == "" ? "if (" on ") {} else " old : "(" on " ? (" new ") : (" old "))"
	column = index(lines[at], old)
	lines[at] = substr(lines[at], 1, column - 1) text substr(lines[at], column + length(old))
}

END {
	for (edit = 1; edit <= edit_count; edit++) {
		split(edits[edit], field)
		plant(field[1], field[3], field[4], field[5])
	}

	print "extern int planted_fault;"
	for (line = 1; line <= FNR; line++)
		print lines[line]
	if (file == "kernel/params.c")
		print "int planted_fault;\ncore_param(planted_fault, planted_fault, int, 0444);"
}
