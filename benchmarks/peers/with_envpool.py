"""The microseconds of a step of one of EnvPool's CartPole games, under random actions."""

import json
import sys
import time

import envpool
import numpy as np

games, steps = json.load(sys.stdin)
pool = envpool.make_gymnasium("CartPole-v1", num_envs=games, num_threads=1, seed=0)
pool.reset()
every = np.random.default_rng(0).integers(2, size=(steps, games), dtype=np.int32)
started = time.process_time()
for actions in every:
    pool.step(actions)
print(json.dumps([1e6 * (time.process_time() - started) / every.size]))
