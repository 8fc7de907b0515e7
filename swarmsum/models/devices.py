"""Which device and precision to compute with."""

import platform
import re

from swarmsum.errors import UserError
from swarmsum.models.base import Precision


def resolve_device(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise UserError(f"unknown device {name!r}; choose auto, cpu, cuda or cuda:N")
    if name == "cpu":
        return name
    import torch

    available = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if name == "auto":
        return "cuda" if available else "cpu"
    if int(name.partition(":")[2] or 0) >= available:
        raise UserError(f"device {name}: torch sees {available} GPU(s) here; use --device cpu")
    return name


def fastest_precision(device: str) -> Precision:
    """bf16 where the hardware computes in it. Elsewhere it is emulated, and slower than fp32."""
    import torch

    if device == "cpu":
        native = torch.cpu._is_avx512_bf16_supported()
    else:
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    return "bf16" if native else "fp32"


def describe_device(device: str) -> str:
    if device == "cpu":
        return f"cpu ({platform.processor() or platform.machine()})"
    import torch

    return torch.cuda.get_device_name(device)
