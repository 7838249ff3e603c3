import pytest

from fastbfs.core.cores import cgroup_quota, thread_count


@pytest.mark.parametrize("name", ["NUMBA_NUM_THREADS", "OMP_NUM_THREADS"])
def test_thread_settings_are_honoured(monkeypatch, name):
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    monkeypatch.setenv(name, "1")
    assert (thread_count(None), thread_count(3)) == (1, 3)


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/a/b", {"a/cpu.max": "250000 100000", "a/b/cpu.max": "max 100000"}, 3),
        ("0::/a/b", {"cpu.max": "800000 100000", "a/b/cpu.max": "100000 100000"}, 1),
        (
            "3:cpu,cpuacct:/a\n2:memory:/b",
            {"cpu/a/cpu.cfs_quota_us": "20", "cpu/a/cpu.cfs_period_us": "10"},
            2,
        ),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
    ],
)
def test_nested_quotas(membership, files, cores, tmp_path):
    for name, text in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cgroup_quota(str(tmp_path / "membership"), str(tmp_path)) == cores
