"""Dropout that draws four decisions from each random number."""

import torch
from torch import Tensor, nn

_LEVELS = 2**16


class Dropout(nn.Dropout):
    """On the CPU, torch's own takes longer than the wide layer that it feeds."""

    def forward(self, vectors: Tensor) -> Tensor:
        dropped = round(self.p * _LEVELS)
        if not (self.training and 0 < dropped < _LEVELS):
            return super().forward(vectors)
        draws = torch.empty(-(-vectors.numel() // 4), dtype=torch.int64, device=vectors.device)
        levels = draws.random_(-(2**63), None).view(torch.int16)[: vectors.numel()]
        kept = levels.view(vectors.shape) >= dropped - _LEVELS // 2
        return vectors * kept.to(vectors.dtype).mul_(_LEVELS / (_LEVELS - dropped))
