import gc
import os

import pytest
from hypothesis import settings

gc.set_threshold(100_000)  # as the command does
os.environ["OMP_NUM_THREADS"] = "1"
# Nothing listens on this loopback port, so no test can reach a real hub by accident.
os.environ["HF_ENDPOINT"] = os.environ["GCBENCH_OGBENCH_URL"] = "http://127.0.0.1:9"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_stores(tmp_path_factory):
    """Keep tests away from the user's datasets and cache."""
    root = tmp_path_factory.mktemp("stores")
    os.environ["MINARI_DATASETS_PATH"] = str(root / "minari")
    os.environ["GCBENCH_CACHE"] = str(root / "cache")
    os.environ["GCBENCH_OGBENCH_DIR"] = str(root / "ogbench")
    os.environ["HF_HOME"] = str(root / "hf")


@pytest.fixture(scope="session", autouse=True)
def lasting_workers():
    """Runs in this process hand their idle workers on, since starting one takes longer than most tests."""
    from gcbench.execute.local import Crew

    spare, start, stop = {}, Crew.__init__, Crew.stop

    def setting_of(crew):
        return repr((crew.size == 1, sorted((crew.variables | {"PYTEST_CURRENT_TEST": ""}).items())))

    def start_with_spares(crew, size):
        start(crew, size)
        crew.idle = spare.pop(setting_of(crew), [])
        crew.all = list(crew.idle)

    def keep_idle(crew):
        spare.setdefault(setting_of(crew), []).extend(crew.idle)
        crew.all, crew.idle = [each for each in crew.all if each not in crew.idle], []
        stop(crew)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Crew, "__init__", start_with_spares)
        patch.setattr(Crew, "stop", keep_idle)
        yield
    for worker in (worker for workers in spare.values() for worker in workers):
        worker.stop()
