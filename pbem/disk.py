"""What the host and the notary both need of a disk."""

import os
from pathlib import Path


def sync_folder(folder: Path) -> None:
    """Makes the names in it outlast a power cut. A folder that we may enter but not read cannot be synced."""
    if os.name == "posix" and os.access(folder, os.R_OK):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
