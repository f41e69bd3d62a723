# SPDX-License-Identifier: GPL-2.0
# The list of faults in selftests/planted must match the kernel's source and the loader tests.

load lib/common

setup() {
	common_setup
	faults=$TOP/selftests/planted/faults
}

@test "every fault can be planted in the kernel's source" {
	needs_kernel_build
	source=$(modlab kernel path --kernel lab source)
	mapfile -t files < <(sed -n 's/^\[\(.*\)\]$/\1/p' "$faults")
	assert [ "${#files[@]}" -gt 0 ]
	for file in "${files[@]}"; do
		run -0 awk -v file="$file" -f "$TOP/selftests/planted/plant.awk" "$faults" "$source/$file"
		assert_output --partial 'planted_fault == '
	done
}

@test "every fault names a loader test that exists" {
	modlab test --list 'loader/*' | grep -o '^loader/[^ ]*' >cases
	mapfile -t globs < <(awk -F '\t' '/^[a-z0-9]/ && $2 != "-" { print "loader/" $2 }' "$faults")
	assert [ "${#globs[@]}" -gt 0 ]
	for glob in "${globs[@]}"; do
		assert grep -qx "${glob//\*/.*}" cases
	done
}
