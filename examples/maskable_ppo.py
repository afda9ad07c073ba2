"""Trains sb3-contrib's stock MaskablePPO on the environment, and scores it like any policy.

python maskable_ppo.py --data litbank --steps 200000
"""

from argparse import ArgumentParser

import torch
from sb3_contrib import MaskablePPO

from clustercoref import load_corpus
from clustercoref.agents import GymPolicy
from clustercoref.envs.sb3 import MergeVecEnv
from clustercoref.experiments import evaluate

CANDIDATES = 8


def train(data: str, steps: int) -> GymPolicy:
    games = MergeVecEnv(num_envs=8, data=data, split="train", max_candidates=CANDIDATES)
    model = MaskablePPO("MultiInputPolicy", games, gamma=0.5, n_steps=256, seed=0)
    model.learn(steps)
    return GymPolicy(
        lambda seen: model.predict(seen, action_masks=seen["action_mask"], deterministic=True)[0],
        games,
    )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="sample")
    parser.add_argument("--steps", type=int, default=20_000)
    args = parser.parse_args()
    torch.set_num_threads(1)
    policies = {
        "always pass": GymPolicy(lambda seen: 0, MergeVecEnv(data=args.data)),
        "MaskablePPO": train(args.data, args.steps),
    }
    print(f"{args.data} dev, fold 0, gold mentions, singletons kept")
    for title, policy in policies.items():
        scores = evaluate(policy, load_corpus(args.data, "dev")).scores
        print(f"{title}: B³ F1 {100 * scores.f1('b3'):.2f}, CoNLL F1 {100 * scores.conll:.2f}")
