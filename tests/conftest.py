import contextlib
import gc
import os
import signal

# A background job starts with Ctrl-C ignored, and the processes that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# No test, and no child that has got out of hand, can fill the disk. `support.started` bounds a child's time.
with contextlib.suppress(ImportError, ValueError):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (2**30, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))

# numpy would start a thread a core in every process that a test starts, for nothing.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# No test may find a real account or server: with no keys, botocore would ask the network for some.
os.environ.pop("AWS_PROFILE", None)
os.environ |= {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "test-key",
    "AWS_SECRET_ACCESS_KEY": "test-secret",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:1",  # a test that needs a server puts its own here
    "AWS_MAX_ATTEMPTS": "1",
}


def pytest_collection_finish():
    gc.freeze()  # or every full collection looks through all that the tests have imported
