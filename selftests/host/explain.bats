# SPDX-License-Identifier: GPL-2.0
# The command lines of `modlab explain` and `modlab inspect`.

load lib/common

setup() {
	common_setup
	cp "$TOP/modules/demo/hello.c" .
}

@test "a C file is built, and then judged" {
	run -0 modlab explain hello.c
	assert_shows "hello, built from hello.c: would load"
	run -1 modlab explain --format json --append module_blacklist=hello hello.c
	assert_shows '"errno": "EPERM"' '"source": "hello.c"'
	assert_equal "$(ls)" hello.c
}

@test "a folder of source is built, and one with neither source nor modules is refused" {
	mkdir drv empty
	mv hello.c drv
	echo 'obj-m := hello.o' >drv/Kbuild
	run -0 modlab explain drv
	assert_shows "hello, built from drv: would load"
	run -2 modlab explain empty
	assert_shows "holds no .ko file and no source"
}

@test "a source that does not compile gets the compiler's message" {
	echo 'not C' >>hello.c
	run -1 modlab explain hello.c
	assert_shows hello.c error
	refute_shows "would be refused"
}

@test "export flags tell which exports are GPL-only" {
	cat >two.c <<-'END'
		#include <linux/module.h>
		int for_all, for_gpl;
		EXPORT_SYMBOL(for_all);
		EXPORT_SYMBOL_GPL(for_gpl);
		MODULE_DESCRIPTION("Has one export of each kind");
		MODULE_LICENSE("GPL");
	END
	modlab build --kernel distro:latest two.c
	run -0 modlab inspect --exports two.ko
	assert_line --regexp 'for_all .*any module'
	assert_line --regexp 'for_gpl .*GPL only'
}

@test "only newer kernels take enable for a boolean" {
	cp "$TOP/modules/demo/demo_params.c" .
	run -0 modlab explain --kernel distro:latest --verify --params quiet=enable demo_params.c
	assert_shows "would load" "as predicted"
	run -1 modlab explain --kernel distro:6.1 --params quiet=enable demo_params.c
	assert_shows "EINVAL" "parameter-invalid"
}

@test "a prediction for a series that modlab does not know says so" {
	mkdir -p root/boot root/lib/modules/99.1.0
	printf 'CONFIG_X86_64=y\nCONFIG_MODULES=y\n' >root/boot/config-99.1.0
	echo image >root/boot/vmlinuz-99.1.0
	echo text >a.ko
	run -1 modlab explain --kernel ./root a.ko
	assert_shows "would be refused" "Linux 99.1.0 is newer than"
	run -1 modlab explain --kernel ./root --format json a.ko
	assert_shows '"newer_than_known": "Linux 99.1.0'
	run -1 modlab explain a.ko
	refute_shows "is newer than"
}

@test "a failed modpost is explained as a failed build" {
	run -1 modlab explain --log - <<-'END'
		ERROR: modpost: vm.ko: module uses symbol 'peek' from namespace 'module:kvm,kvm-*', but does not import it.
	END
	assert_shows "vm: not built" "only to the modules kvm,kvm-*" "cannot be imported"
	refute_shows MODULE_IMPORT_NS EINVAL
}

@test "a log may be compressed, and have colours and CRLF line ends" {
	printf "\r\n\e[32m[ 1.0] \e[0m\e[33mhi\e[0m: version magic '%s' should be '%s'\r\n" \
		'6.1.0+ SMP ' '6.1.0 SMP preempt ' | gzip >log.gz
	run -1 modlab explain --log log.gz
	assert_shows "hi: not loaded (ENOEXEC)" \
		"the release is '6.1.0+', not '6.1.0'; Kbuild adds the '+'" \
		"only the kernel has 'preempt', from CONFIG_PREEMPT"
}

@test "a log without a refusal gives status 0" {
	run -0 modlab explain --log - <<<'usb 1-1: new device'
	assert_shows "no module error"
	run -0 modlab explain --log - <<<$'[ 1.0] Invalid ELF header magic: != \177ELF'
	assert_shows "warning: not-a-module" busybox
	run -0 modlab explain --log - <<<'a: no symbol version for add'
	assert_shows "warning: crc-missing" "upstream kernels only warn"
}

# pack FORMAT NUMBER: prints the number in binary, in a format of Perl's pack().
pack() {
	perl -e 'print pack($ARGV[0], $ARGV[1])' "$@"
}

# make_key NAME: makes the certificate NAME.der, and a copy NAME.ko of hello.ko that its key signed.
make_key() {
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-384 -nodes -subj "/CN=$1" \
		-keyout "$1.key" -out "$1.pem"
	openssl x509 -in "$1.pem" -outform DER -out "$1.der"
	openssl cms -sign -binary -noattr -nocerts -md sha256 -signer "$1.pem" -inkey "$1.key" \
		-in hello.ko -outform DER -out message
	{
		cat hello.ko message
		printf '\0\0\2\0\0\0\0\0'
		pack N "$(stat -c %s message)"
		echo '~Module signature appended~'
	} >"$1.ko"
}

# add_certificates FILE: appends the list and then its size to the image, as the kernel's build does.
add_certificates() {
	cat "$1" >>image
	truncate -s %8 image
	pack 'Q<' "$(stat -c %s "$1")" >>image
}

# make_kernel DIR OPTION: makes a kernel from the image, with that line in its config.
make_kernel() {
	mkdir -p "$1/boot" "$1/lib/modules/6.12.0"
	cp image "$1/boot/vmlinuz-6.12.0"
	printf '%s\n' CONFIG_{X86_64,MODULES,MODULE_SIG,CRYPTO_SHA256}=y "$2" >"$1/boot/config-6.12.0"
}

@test "a certificate that the kernel has revoked does not count as trusted" {
	modlab build hello.c
	make_key good
	make_key bad
	printf 'Linux version 6.12.0\0' >image
	add_certificates good.der
	add_certificates bad.der
	make_kernel revoking 'CONFIG_SYSTEM_REVOCATION_KEYS="bad.pem"'

	run -125 modlab explain --kernel ./revoking --append module.sig_enforce bad.ko
	assert_shows "not known: signature-untrusted" 'signed by "bad"' revoked
	run -125 modlab explain --kernel ./revoking --append module.sig_enforce good.ko
	refute_shows signature-
}

@test "a certificate whose hash the kernel has blacklisted does not count as trusted" {
	modlab build hello.c
	make_key bad
	openssl asn1parse -in bad.pem -strparse 4 -noout -out signed-part
	printf 'Linux version 6.12.0\0tbs:%.64s\0' "$(sha256sum signed-part)" >image
	add_certificates bad.der
	make_kernel blacklisting 'CONFIG_SYSTEM_BLACKLIST_HASH_LIST="hashes"'

	run -125 modlab explain --kernel ./blacklisting bad.ko
	assert_shows "not known: signature-untrusted" revoked
}
