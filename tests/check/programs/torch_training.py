"""A seeded, deterministic training loop, which `twinbench check` must call clean."""

import os

os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"  # cuBLAS is deterministic only with it

import torch  # noqa: E402

torch.manual_seed(1)
torch.use_deterministic_algorithms(True)

inputs = torch.randn(256, 32).cuda()
targets = inputs.sin().sum(dim=1, keepdim=True)
model = torch.nn.Sequential(torch.nn.Linear(32, 64), torch.nn.ReLU(), torch.nn.Linear(64, 1)).cuda()
optimiser = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)

losses = []
for _ in range(20):
    optimiser.zero_grad()
    loss = torch.nn.functional.mse_loss(model(inputs), targets)
    loss.backward()
    optimiser.step()
    losses.append(loss.item())

print(f"the loss fell from {losses[0]:.4f} to {losses[-1]:.4f}")
assert losses[-1] < losses[0]
