"""Has no planted fault."""

import planted

prepare = planted.Correct
