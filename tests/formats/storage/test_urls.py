"""URLs that need no object store."""

import functools
import http.server
import shutil
import threading

import pytest
from support import output_of, refusal

import fastbfs
from fastbfs import tilt


def test_a_file_url_is_decoded_and_a_folder_that_was_not_still_opens(tmp_path):
    fastbfs.write_dataset((folder := tmp_path / "my set").as_uri(), "tilt", 5)
    assert list(tmp_path.iterdir()) == [folder]
    folder = folder.rename(tmp_path / "my%20set")
    assert tilt.read(folder.as_uri()) == tilt.generate(5)


@pytest.mark.parametrize("inner", ["boards", ""])
def test_a_data_set_in_a_zip_is_read_and_not_written(inner, tmp_path):
    fastbfs.write_dataset(tmp_path / "all" / "boards", "tilt", 9, shard_size=4)
    archive = shutil.make_archive(tmp_path / "z", "zip", tmp_path / "all")
    assert tilt.read(f"zip://{inner}::{archive}") == tilt.generate(9)
    assert "right: 9" in output_of("verify", f"zip://{inner}::{archive}")
    assert "zip://" in refusal("dataset", "tilt", "-n", 1, "--seed", 1, "-o", f"zip://new::{archive}")


def test_a_large_text_is_read_from_a_server_that_sends_no_ranges(tmp_path):
    (tmp_path / "boards.txt").write_text((boards := tilt.generate(90_000)).to_text())
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            assert tilt.read(f"http://127.0.0.1:{server.server_port}/boards.txt") == boards
        finally:
            server.shutdown()
