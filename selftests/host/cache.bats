# SPDX-License-Identifier: GPL-2.0
# Listing the cache, and keeping it under its limit.

load lib/common
load lib/archive

# Makes entries of a megabyte each, named by how many days ago they were used.
fill_cache() {
	for entry in snapshot/3 stage/2 modules/1; do
		mkdir -p cache/modlab/$entry
		head -c 1000000 /dev/urandom >cache/modlab/$entry/data
		touch -d "${entry#*/} days ago" cache/modlab/$entry.lock
	done
	install_kernel root 5.0-board
}

assert_left() {
	assert_equal "$(find cache/modlab -name data -printf '%P\n' | sed 's|/data||' | sort | xargs)" "$*"
}

@test "the list shows the entries and the limit" {
	fill_cache
	image --kernel root
	run -0 modlab kernel list
	assert_line --regexp '^adopted .* root$'
	assert_line --regexp '^snapshot +1\.0 '
	assert_shows "of at most 20000 MB"
	run -0 modlab kernel list --format json
	assert_shows '"limit": 20000000000'
}

@test "the oldest entries of any kind go first" {
	fill_cache
	MODLAB_CACHE_LIMIT=1.5M image --kernel root
	assert_left modules/1
}

@test "snapshots go before anything older" {
	fill_cache
	touch cache/modlab/snapshot/3.lock
	MODLAB_CACHE_LIMIT=2.5M image --kernel root
	assert_left modules/1 stage/2
}

@test "a kernel in use stays, whatever the limit" {
	fill_cache
	publish_kernel 6.1.0-9
	apt_update
	MODLAB_CACHE_LIMIT=0M run -0 image
	assert_shows "image of 6.1.0-9"
	assert_left
}

@test "prune spares a running build" {
	fill_cache
	touch gate
	"$MODLAB" kernel build --kernel "$TOY" 3>&- &
	await test -s compiled
	run -0 modlab kernel prune
	assert_shows "Freed 3.0 MB"
	assert_left
	rm gate
	wait $!
	modlab kernel prune
	run -0 modlab kernel list
	assert_line --regexp '^0\.0 MB of'
}

@test "prune takes nothing that names a kernel" {
	fill_cache
	run -2 modlab kernel prune --kernel lab
	assert_shows "empties the whole cache"
	run -2 modlab kernel prune --arch "$FOREIGN"
	assert_shows "empties the whole cache"
	run -2 modlab kernel prune lab
	assert_shows "takes no 'lab'"
	assert_left modules/1 snapshot/3 stage/2
}

@test "a limit without a unit is refused" {
	fill_cache
	MODLAB_CACHE_LIMIT=20 run -2 modlab kernel build --kernel root
	assert_shows "a size with a unit"
	assert_left modules/1 snapshot/3 stage/2
}
