"""A language model as the policy, and the oracle's episodes as data to fine-tune it on.

clustercoref evaluate --model language_model.Prompted --data sample
python language_model.py sample > episodes.jsonl
"""

import json
import sys

import numpy as np
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from clustercoref import load_corpus
from clustercoref.agents import BatchPolicy, Oracle, play

MAX_CANDIDATES = 8  # it keeps the prompts short


def prompt(state):
    question = "Which action merges the mention with its entity? Pass if it is a new one."
    return f"{question}\n{state.describe(context=4)}\nAction:"


class Prompted(BatchPolicy):
    """An action's score is the log-probability that the model answers with its number.

    Args:
        name: A sequence-to-sequence model on the Hugging Face Hub, or the folder of your own.
    """

    max_candidates = MAX_CANDIDATES

    def __init__(self, name: str = "google/flan-t5-small"):
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForSeq2SeqLM.from_pretrained(name).requires_grad_(False)

    def scores(self, encoded, offers):
        scores = np.zeros(offers.action_mask.shape)
        for row, mask, state in zip(scores, offers.action_mask, offers.states(), strict=True):
            row[mask] = self.log_probabilities(prompt(state), list(map(str, np.flatnonzero(mask))))
        return scores

    def log_probabilities(self, question, answers):
        asked = self.tokenizer(question, return_tensors="pt")
        read = self.model.get_encoder()(**asked).last_hidden_state.expand(len(answers), -1, -1)
        said = self.tokenizer(answers, padding=True, return_tensors="pt")
        logits = self.model(encoder_outputs=(read,), labels=said.input_ids).logits
        by_token = torch.take_along_dim(logits.log_softmax(2), said.input_ids[..., None], dim=2)
        return (by_token[..., 0] * said.attention_mask).sum(1).tolist()


def oracle_examples(documents):
    """A prompt and the right answer for each step of the oracle's play."""
    oracle = Oracle()
    oracle.max_candidates = MAX_CANDIDATES
    for document in documents:
        for step in play(oracle, document).steps:
            yield {"prompt": prompt(step.state), "completion": str(step.action)}


if __name__ == "__main__":
    for example in oracle_examples(load_corpus(sys.argv[1], "train")):
        print(json.dumps(example))
