"""The public TSA-Net masks and captures, from the data folder or by an opt-in, pinned download."""

from pathlib import Path

from prismlab.errors import PrismlabError
from prismlab.paths import data_folder, workspace

CREDIT = "Meng, Ma and Yuan, ECCV 2020 (TSA-Net). No licence is stated."
FOLDER = "cassi-tsa"
BASE_URL = (
    "https://raw.githubusercontent.com/mengziyi64/TSA-Net/c0ca9ede27b4deca255d954b5f689b8dac4634f8/"
)
# Our name for each file, its path in that repository and its SHA-256.
FILES = {
    "mask_simu.mat": (
        "TSA_Net_simulation/Data/mask.mat",
        "29f528668225484a833ddaacbe071166236f430277e000f876bc4ceda92b74c7",
    ),
    "mask_real.mat": (
        "TSA_Net_realdata/Data/mask.mat",
        "d1a1a6e2e8a2f37b5d9770d3c3f06d9711b7fe39ce181fe4f5206ed2f6595c82",
    ),
    "real_scene1.mat": (
        "TSA_Net_realdata/Data/Testing_real_data/scene1.mat",
        "0d2ab5d6a3facb512912d0867f15ff7fe12e421dc0d827765606e1f157758972",
    ),
    "real_scene2.mat": (
        "TSA_Net_realdata/Data/Testing_real_data/scene2.mat",
        "59a23f568ea140c5b303e43bf680e0d7b01806f88f7c7e351a9b1f47abfaa4b4",
    ),
    "real_scene3.mat": (
        "TSA_Net_realdata/Data/Testing_real_data/scene3.mat",
        "8c802f023a46dbbbf2d3018093526c419396ef3ab081a7b2a7153a3280e6b179",
    ),
}


def find(name: str) -> Path | None:
    """The file, if it is already on this machine."""
    places = (root / FOLDER / name for root in (data_folder(), workspace() / "data"))
    return next((path for path in places if path.is_file()), None)


def download(name: str) -> Path:
    """The file, fetched into the workspace unless it is already on this machine."""
    import pooch

    if (found := find(name)) is not None:
        return found
    remote, sha256 = FILES[name]
    try:
        return Path(pooch.retrieve(BASE_URL + remote, sha256, name, workspace() / "data" / FOLDER))
    except (OSError, ValueError) as error:
        raise PrismlabError(f"Could not download {name}: {error}") from error


def standard_mask(name: str = "mask_simu.mat") -> Path:
    if (found := find(name)) is None:
        raise PrismlabError(
            f"No mask was given, and the standard {name} is not in {data_folder() / FOLDER}. "
            "Give a mask, or run `prismlab download`."
        )
    return found
