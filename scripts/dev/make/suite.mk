# SPDX-License-Identifier: GPL-2.0
# The host and the guest share the tables of kernel differences and of the kernel's reports, and
# judge needs with the same code.

$(LIBRARY): $(OBJ)/selftests/lib/needs.o $(OBJ)/selftests/lib/differences.o
$(LIBRARY): $(OBJ)/selftests/lib/splat.o
