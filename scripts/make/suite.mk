# SPDX-License-Identifier: GPL-2.0
# The host judges a case's needs with the same code as the guest.

$(LIBRARY): $(OBJ)/selftests/lib/needs.o
