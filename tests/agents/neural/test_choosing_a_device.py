import pytest
import torch

from stud_agents.neural import devices
from stud_agents.neural.networks import Network, NetworkSettings


@pytest.mark.parametrize(
    ("processor", "wanted", "used"),
    [
        ({"avx512_f": True, "avx512_bf16": False}, True, False),
        ({"amx_bf16": True}, True, True),
        ({"bf16": True}, True, True),
        ({"bf16": True}, False, False),
    ],
)
def test_bfloat16_is_used_only_where_the_processor_has_it(processor, wanted, used, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: processor)
    assert Network([4, 4]).run_as(NetworkSettings(device="cpu", bfloat16=wanted)).autocast is used


def test_auto_finds_apples_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch, "zeros", lambda size, device: type("Tensor", (), {"device": device}))
    assert devices.choose_device("auto") == "mps"
