"""Prismlab: hyperspectral cubes from CASSI snapshots, and the few bands that matter.

Names are imported on first use, so that `import prismlab` does not load torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prismlab.bands.bench import Bench as Bench
    from prismlab.bands.select import select as select
    from prismlab.cassi.calibrate import calibrate as calibrate
    from prismlab.cassi.evaluate import evaluate as evaluate
    from prismlab.cassi.fine_tune import fine_tune as fine_tune
    from prismlab.cassi.many import reconstruct_files as reconstruct_files
    from prismlab.cassi.operator import Operator as Operator
    from prismlab.cassi.profile import RigProfile as RigProfile
    from prismlab.cassi.reconstruct import Reconstruction as Reconstruction
    from prismlab.cassi.reconstruct import reconstruct as reconstruct
    from prismlab.cassi.simulate import simulate as simulate
    from prismlab.cube import Cube as Cube
    from prismlab.data.read import read_cube as read_cube
    from prismlab.data.write import write_cube as write_cube
    from prismlab.errors import PrismlabError as PrismlabError

__version__ = "0.2.1"

_MODULES = {
    "Bench": "bands.bench",
    "Cube": "cube",
    "Operator": "cassi.operator",
    "PrismlabError": "errors",
    "Reconstruction": "cassi.reconstruct",
    "RigProfile": "cassi.profile",
    "calibrate": "cassi.calibrate",
    "evaluate": "cassi.evaluate",
    "fine_tune": "cassi.fine_tune",
    "read_cube": "data.read",
    "reconstruct": "cassi.reconstruct",
    "reconstruct_files": "cassi.many",
    "select": "bands.select",
    "simulate": "cassi.simulate",
    "write_cube": "data.write",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'prismlab' has no attribute {name!r}")
    return getattr(import_module(f"prismlab.{_MODULES[name]}"), name)
