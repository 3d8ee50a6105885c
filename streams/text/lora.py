"""LoRA adapters as plain arrays: `<layer>.down` and `<layer>.up`, whose product is added to that layer's weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from streams.weights import Arrays

_HALVES = {"down": "lora_A.default.weight", "up": "lora_B.default.weight"}


def with_lora(model: Any, rank: int) -> Any:
    """The model, frozen, with a trainable adapter on each linear layer."""
    from peft import LoraConfig, inject_adapter_in_model

    return inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear"), model)


def lora_of(model: Any) -> Arrays:
    return {
        name.removesuffix(suffix) + half: weights.detach().cpu().numpy().astype(np.float16)
        for name, weights in model.named_parameters()
        for half, suffix in _HALVES.items()
        if name.endswith(suffix)
    }


def set_lora(model: Any, lora: Mapping[str, Any]) -> None:
    for name, array in lora.items():
        layer, _, half = name.rpartition(".")
        model.get_parameter(f"{layer}.{_HALVES[half]}").data.copy_(torch.tensor(array))


def merged(model: Any, lora: Mapping[str, Any]) -> Any:
    """A model that has no adapter of its own, with this one added into its weights."""
    for layer in {name.rpartition(".")[0] for name in lora}:
        up, down = (torch.tensor(lora[f"{layer}.{half}"], dtype=torch.float32) for half in ("up", "down"))
        model.get_submodule(layer).weight.data += up @ down
    return model.eval()


def warm_up_then_decay(optimizer: torch.optim.Optimizer, steps: int) -> torch.optim.lr_scheduler.LambdaLR:
    return torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / (0.06 * steps), 1 - step / steps))
