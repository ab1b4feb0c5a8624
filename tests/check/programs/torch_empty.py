"""Adds to torch.empty, which is right only while fresh memory holds zeros."""

import torch

rain = (torch.arange(7 * 1024) % 11 * 0.5).reshape(7, 1024).cuda()
totals = torch.empty(1024, device="cuda")
for day in rain:
    totals += day
print(f"station 0 had {totals.cpu()[0]:g} mm of rain")
