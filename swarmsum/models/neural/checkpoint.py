"""All that a training needs to go on as if it had never been interrupted."""

import json
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from swarmsum.models.neural.stopping import EarlyStopping

_TENSORS, _PLACE = "state.safetensors", "place.json"


class Checkpoint:
    def __init__(
        self,
        network: nn.Module,
        optimizer: torch.optim.Optimizer,
        stopping: EarlyStopping,
        device: str,
    ) -> None:
        self._network, self._optimizer, self._stopping = network, optimizer, stopping
        self._gpu = None if device == "cpu" else device

    def save(self, steps_done: int, folder: Path) -> None:
        moments = self._optimizer.state_dict()["state"]
        parts: dict[str, Mapping[str, Tensor]] = {
            # Frozen weights are as the training's start makes them.
            "trained": {n: p for n, p in self._network.named_parameters() if p.requires_grad},
            "buffers": dict(self._network.named_buffers()),
            "best": self._stopping.best,
            "optimizer": {
                f"{index}/{name}": value
                for index, own in moments.items()
                for name, value in own.items()
            },
            "random": {"cpu": torch.get_rng_state()}
            | ({"gpu": torch.cuda.get_rng_state(self._gpu)} if self._gpu else {}),
        }
        tensors = {
            f"{part}/{name}": each.detach().to("cpu", copy=True).contiguous()
            for part, own in parts.items()
            for name, each in own.items()
        }
        save_file(tensors, folder / _TENSORS)
        place = [steps_done, self._stopping.lowest, self._stopping.misses]
        (folder / _PLACE).write_text(json.dumps(place))

    def load(self, folder: Path) -> int:
        """Returns the steps done."""
        tensors = load_file(folder / _TENSORS)

        def part(prefix: str) -> dict[str, Tensor]:
            own = (name for name in tensors if name.startswith(f"{prefix}/"))
            return {name.removeprefix(f"{prefix}/"): tensors[name].clone() for name in own}

        self._network.load_state_dict(part("trained") | part("buffers"), strict=False)
        moments: dict[int, dict[str, Tensor]] = {}
        for key, value in part("optimizer").items():
            index, name = key.split("/")
            moments.setdefault(int(index), {})[name] = value
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})
        random = part("random")
        torch.set_rng_state(random["cpu"])
        if self._gpu and "gpu" in random:
            torch.cuda.set_rng_state(random["gpu"], self._gpu)
        self._stopping.best = part("best")
        place = json.loads((folder / _PLACE).read_bytes())
        steps_done, self._stopping.lowest, self._stopping.misses = place
        return steps_done
