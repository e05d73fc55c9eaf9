"""The command that pip installs, with its imports done before planter.c starts to fork."""

import ctypes
import faulthandler

import pyarrow.parquet  # noqa: F401
from vocabc import __main__, _files, _rows  # noqa: F401

faulthandler.enable()  # so that an abort shows whose code ran
exit_process = ctypes.CDLL(None).exit  # taking the interpreter down would cost more than the job
ctypes.PyDLL(None).start_planter()
exit_process(__main__.main())
