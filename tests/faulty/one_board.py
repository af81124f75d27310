"""Crashes if two processes have it loaded at once. It notes each clean exit in BOARD."""

import atexit
import fcntl
import os

import planted

MAX_WORKERS = 1

board = os.open(os.environ["BOARD"], os.O_WRONLY | os.O_CREAT | os.O_APPEND)
fcntl.flock(board, fcntl.LOCK_EX | fcntl.LOCK_NB)
os.write(board, b"opened\n")
atexit.register(os.write, board, b"closed\n")

prepare = planted.Correct
