import os

# numpy would start a thread a core in every process that a test starts, for nothing.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
