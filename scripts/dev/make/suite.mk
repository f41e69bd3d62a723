# SPDX-License-Identifier: GPL-2.0
# The host uses the selftests' own code for needs, kernel differences and kernel warnings.

$(LIBRARY): $(patsubst %,$(OBJ)/selftests/lib/%.o,needs differences splat)
