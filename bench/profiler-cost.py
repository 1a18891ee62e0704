"""Records small jobs on a CPU, and times each with and without the profiler.

    python bench/profiler-cost.py FOLDER && npm run bench -- profiler-cost FOLDER

The tensors are tiny, so a step is all the host's work, as it is on a GPU that waits for its launches.
"""

import json
import os
import sys
import time

import torch
from torch import nn
from torch.profiler import ProfilerActivity, profile

ROUNDS = 7
STEPS = 6


def training(model, inputs):
    optimizer = torch.optim.Adam(model.parameters(), foreach=False)

    def step():
        optimizer.zero_grad()
        model(inputs).sum().backward()
        optimizer.step()

    return step


def mlp():
    return training(nn.Sequential(*[nn.Sequential(nn.Linear(8, 8), nn.ReLU()) for _ in range(12)]), torch.rand(4, 8))


def encoder():
    layer = nn.TransformerEncoderLayer(16, 2, 16, batch_first=True)
    return training(nn.TransformerEncoder(layer, 3), torch.rand(2, 4, 16))


def convolutions():
    blocks = [nn.Sequential(nn.Conv2d(2, 2, 3, padding=1), nn.BatchNorm2d(2), nn.ReLU()) for _ in range(12)]
    model, inputs = nn.Sequential(*blocks).eval(), torch.rand(1, 2, 4, 4)
    return torch.no_grad()(lambda: model(inputs))


def llama():
    from transformers import LlamaConfig, LlamaModel

    sizes = dict(hidden_size=16, intermediate_size=16, num_hidden_layers=4, num_attention_heads=2, vocab_size=16)
    model, tokens = LlamaModel(LlamaConfig(**sizes)).eval(), torch.zeros(1, 4, dtype=torch.long)
    return torch.no_grad()(lambda: model(tokens))


def elements():
    values = torch.rand(200)
    return lambda: [values[index] * 2 for index in range(200)]


def fastest_ns(step):
    """Other programs only ever slow a step."""
    times = []
    for _ in range(STEPS):
        start = time.perf_counter_ns()
        step()
        times.append(time.perf_counter_ns() - start)
    return min(times)


if __name__ == "__main__":
    folder = sys.argv[1]
    os.makedirs(folder, exist_ok=True)
    torch.set_num_threads(1)
    results = []
    for job in (mlp, encoder, convolutions, llama, elements):
        step = job()
        for shapes in (False, True):
            rounds = []
            for _ in range(ROUNDS):
                plain_ns = fastest_ns(step)
                with profile(activities=[ProfilerActivity.CPU], record_shapes=shapes) as profiler:
                    profiled_ns = fastest_ns(step)
                rounds.append((plain_ns, profiled_ns, profiler))
            file = f"{job.__name__}{'-shapes' if shapes else ''}.json"
            _, profiled_ns, profiler = min(rounds, key=lambda one: one[1])
            profiler.export_chrome_trace(f"{folder}/{file}")
            plain_ns = min(one[0] for one in rounds)
            results.append({"file": file, "steps": STEPS, "plainNs": plain_ns, "profiledNs": profiled_ns})
    with open(f"{folder}/times.txt", "w") as out:
        json.dump(results, out)
