# SPDX-License-Identifier: GPL-2.0
# Damage deep inside a cache entry, which is looked for only after a failure.

load lib/common
load lib/archive

@test "a kernel's source in the cache is repaired when its build fails" {
	cp -r "$TOY" toy
	chmod -R u+w toy
	touch toy/filler-{1..200}
	tar -czf toy.tar.gz toy
	image --kernel toy.tar.gz
	echo '#error damaged' | tee -a "$XDG_CACHE_HOME"/modlab/source/*/*/include/toy.h
	run -0 image --kernel toy.tar.gz --profile coverage
	assert_shows "cache is damaged" Unpacking "first greeting"
}
