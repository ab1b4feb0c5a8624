"""A small classifier in JAX, trained with momentum on bf16 activations."""

import os

os.environ["XLA_PYTHON_CLIENT_MEM_FRACTION"] = ".02"  # other tests share the card

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402

keys = jax.random.split(jax.random.key(1), 4)
inputs = jax.random.normal(keys[0], (512, 128))
labels = jax.nn.one_hot(jax.random.randint(keys[1], (512,), 0, 16), 16)
weights = [
    jax.random.normal(keys[2], (128, 256)) / 11,
    jax.random.normal(keys[3], (256, 16)) / 16,
]


def loss_of(weights):
    hidden = jax.nn.gelu(inputs.astype(jnp.bfloat16) @ weights[0].astype(jnp.bfloat16))
    scores = jax.nn.standardize(hidden.astype(jnp.float32)) @ weights[1]
    return -(labels * jax.nn.log_softmax(scores)).sum(axis=1).mean()


@jax.jit
def step(weights, speeds):
    loss, slopes = jax.value_and_grad(loss_of)(weights)
    speeds = [0.9 * speed + slope for speed, slope in zip(speeds, slopes, strict=True)]
    return [w - 0.01 * speed for w, speed in zip(weights, speeds, strict=True)], speeds, loss


speeds = [jnp.zeros_like(w) for w in weights]
for _ in range(3):
    weights, speeds, loss = step(weights, speeds)
    # The tuner's choice of kernels moves the later digits.
    print(f"{float(loss):.3f}")
