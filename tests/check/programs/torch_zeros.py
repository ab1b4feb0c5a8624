"""The fix of torch_empty.py: the totals start as zeros."""

import torch

rain = (torch.arange(7 * 1024) % 11 * 0.5).reshape(7, 1024).cuda()
totals = torch.zeros(1024, device="cuda")
for day in rain:
    totals += day
print(f"station 0 had {totals.cpu()[0]:g} mm of rain")
