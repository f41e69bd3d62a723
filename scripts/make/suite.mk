# SPDX-License-Identifier: GPL-2.0
# The host and the guest share the table of kernel differences, and judge needs with the same code.

$(LIBRARY): $(OBJ)/selftests/lib/needs.o $(OBJ)/selftests/lib/differences.o
