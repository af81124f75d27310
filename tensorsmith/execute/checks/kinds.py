"""Every kind of check but the numeric one."""

from tensorsmith.execute.checks.invalid import Invalid
from tensorsmith.execute.checks.metamorphic import Metamorphic
from tensorsmith.execute.checks.performance import Performance
from tensorsmith.execute.checks.sequence import InSequence
from tensorsmith.execute.checks.support import Supported
from tensorsmith.execute.test import Check

# A stored check is of the first kind whose keys it has, or else numeric.
CHECKS: tuple[type[Check], ...] = (Performance, Invalid, Metamorphic, InSequence, Supported)
