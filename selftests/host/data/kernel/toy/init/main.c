// SPDX-License-Identifier: GPL-2.0
#include "toy.h"

const char greeting[] = GREETING;
