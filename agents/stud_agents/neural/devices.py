"""Where the networks run, and in what precision."""

import torch

_BFLOAT16_INSTRUCTIONS = "bf16", "avx512_bf16", "amx_bf16"


def choose_device(name: str) -> torch.device:
    if name == "auto":
        apple = torch.backends.mps.is_available()
        name = "cuda" if torch.cuda.is_available() else "mps" if apple else "cpu"
    try:
        return torch.zeros(1, device=name).device
    except (AssertionError, RuntimeError, ImportError) as error:
        cause = str(error).partition("\n")[0]
        raise ValueError(f"the device {name!r} cannot be used: {cause}") from None


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: where torch has to emulate it, it is up to 200 times slower."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    capabilities = torch.cpu.get_capabilities() if device.type == "cpu" else {}
    return any(map(capabilities.get, _BFLOAT16_INSTRUCTIONS))
