"""The cores and memory that this process may use, which in a container are less than the host's."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def cores() -> int:
    """The cores that the process may run on, and no more than its quota of CPU time can fill."""
    found = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [found or 1]
    for folder in _control_groups("cpu"):
        quota = _numbers(folder, "cpu.max") or _numbers(
            folder, "cpu.cfs_quota_us", "cpu.cfs_period_us"
        )
        if quota:
            limits.append(math.ceil(quota[0] / quota[1]))
    return min(limits)


def memory() -> int | None:
    """The bytes past which a control group would kill or throttle the process, if any."""
    limits = [
        limit
        for folder in _control_groups("memory")
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes")
        for limit in _numbers(folder, name)
    ]
    return min(limits, default=None)


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of the process's group and of those above it, in cgroup versions 2 and 1."""
    for line in _text(MEMBERSHIP).splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            root, own = CGROUPS / controllers, Path(group.lstrip("/"))
            yield from (root / folder for folder in (own, *own.parents))


def _numbers(folder: Path, *names: str) -> list[int]:
    """The numbers in these files. None if one says that there is no limit: 'max', or -1."""
    words = [word for name in names for word in _text(folder / name).split()]
    return list(map(int, words)) if all(map(str.isdecimal, words)) else []


def _text(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
