"""Which device and precision to compute with."""

import gc
import platform
import re

from swarmsum.errors import UserError
from swarmsum.models.base import Precision


def gpu_number(name: str) -> int | None:
    """The N of cuda:N."""
    if not re.fullmatch(r"auto|cpu|cuda(:\d{1,6})?", name):
        raise UserError(f"unknown device {name!r}; choose auto, cpu, cuda or cuda:N")
    return int(name.partition(":")[2]) if ":" in name else None


def gpu_memories() -> dict[int, float]:
    """Each visible GPU's gigabytes."""
    import torch

    numbers = range(torch.cuda.device_count() if torch.cuda.is_available() else 0)
    return {n: torch.cuda.get_device_properties(n).total_memory / 2**30 for n in numbers}


def resolve_device(name: str) -> str:
    number = gpu_number(name)
    if name == "cpu":
        return name
    available = len(gpu_memories())
    if name == "auto":
        return "cuda" if available else "cpu"
    if (number or 0) >= available:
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


def is_out_of_memory(error: BaseException) -> bool:
    """torch's allocators, cuDNN and cuBLAS each say it in their own way."""
    signs = "out of memory", "can't allocate memory", "ALLOC_FAILED", "std::bad_alloc"
    is_torchs = isinstance(error, RuntimeError) and any(sign in str(error) for sign in signs)
    return is_torchs or isinstance(error, MemoryError)


def release_gpu_memory(device: str) -> None:
    """torch keeps what it has once used, which the device's other trials would lack."""
    if device != "cpu":
        import torch

        gc.collect()
        torch.cuda.empty_cache()


def describe_device(device: str) -> str:
    if device == "cpu":
        return f"cpu ({platform.processor() or platform.machine()})"
    import torch

    return torch.cuda.get_device_name(device)
