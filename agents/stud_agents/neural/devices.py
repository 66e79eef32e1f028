"""Where the networks run, and in what precision."""

import platform

import torch
from llvmlite.binding import get_host_cpu_features


def choose_device(name: str) -> torch.device:
    if name == "auto":
        apple = torch.backends.mps.is_available()
        name = "cuda" if torch.cuda.is_available() else "mps" if apple else "cpu"
    try:
        return torch.zeros(1, device=name).device
    except (AssertionError, RuntimeError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"the device {name!r} cannot be used: {cause}") from None


def device_for_worker(name: str, local_rank: int) -> str:
    """The workers on a machine take its GPUs in turn, unless one was named."""
    gpus = torch.cuda.device_count() if name in ("auto", "cuda") else 0
    return f"cuda:{local_rank % gpus}" if gpus else name


def has_bfloat16(device: torch.device) -> bool:
    """Whether torch runs it fast there. Where it is emulated, it is up to 230 times slower."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    has_onednn = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    if not (device.type == "cpu" and has_onednn and torch.backends.mkldnn.enabled):
        return False
    # oneDNN also says yes on x86 processors where it only emulates the instructions.
    x86 = platform.machine().lower() in ("x86_64", "amd64")
    native = not x86 or get_host_cpu_features().get("avx512bf16")
    return bool(native and torch.ops.mkldnn._is_mkldnn_bf16_supported())
