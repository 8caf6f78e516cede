"""The name of this machine's GPU. As a command, it prints that, or fails if there is none."""

import sys
from pathlib import Path

from measure import CommandError, execute


def gpu_name() -> str:
    query = ["nvidia-smi", "--query-gpu=name,memory.total,driver_version", "--format=csv,noheader"]
    try:
        gpus = [line.rsplit(", ", 2) for line in execute(query, Path()).splitlines()]
    except CommandError as error:
        raise CommandError(f"There is no usable GPU: {error}") from error
    if not gpus or any(len(gpu) != 3 for gpu in gpus):
        raise CommandError("There is no usable GPU: nvidia-smi lists none")
    return "; ".join(f"{name} with {memory}, driver {driver}" for name, memory, driver in gpus)


if __name__ == "__main__":
    try:
        print(gpu_name())
    except CommandError as error:
        sys.exit(str(error))
