"""Where PyTorch trains."""

from contextlib import AbstractContextManager

import torch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def half_precision() -> AbstractContextManager[object]:
    """bfloat16 where the hardware has it, which about doubles the speed. Emulated, it would be far slower."""
    capable = torch.cuda.is_bf16_supported() if DEVICE == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE, torch.bfloat16, enabled=capable)
