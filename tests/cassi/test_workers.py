import subprocess
import sys

# In a process of its own, as what torch has imported so far decides the outcome.
ONE_WORKER = """
import weakref, torch
from prismlab.cassi.workers import joined_workers

with joined_workers():
    group = weakref.ref(torch.distributed.group.WORLD)
    torch.optim.Adam([torch.zeros(1, requires_grad=True)])
    print(group() is None)
print(group() is None)
"""


def test_the_group_ends_with_the_run_so_that_its_threads_cannot_abort_the_exit(monkeypatch):
    launch = {"TORCHELASTIC_RUN_ID": "test", "RANK": "0", "LOCAL_RANK": "0", "WORLD_SIZE": "1"}
    for name, value in (launch | {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "0"}).items():
        monkeypatch.setenv(name, value)
    ended = subprocess.check_output([sys.executable, "-c", ONE_WORKER], text=True)
    assert ended.split() == ["False", "True"]
