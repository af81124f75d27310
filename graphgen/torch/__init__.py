"""The generator of torch programs. It runs under the baseline, or else the build under test.

It has a worker of its own. Importing OpInfo changes torch's global state, and a call that turns
out to be invalid may have corrupted the heap, so neither may happen where programs are tested.
"""

WORKER_VARIABLE = "TENSORSMITH_GENERATES"  # set in that worker's environment
REJECTION_TEST = "outcome_of"  # the function by which a program asks whether a call is rejected
DYNAMO_FOLDER = "/_dynamo/"
