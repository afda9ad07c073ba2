"""The seconds that fastcoref takes for each list of texts. Its heads have random weights."""

import json
import sys
import time
from tempfile import TemporaryDirectory

import spacy
from fastcoref import FCoref
from transformers import AutoModel, AutoTokenizer

ENCODER = "distilbert/distilroberta-base"
# Its trainer's defaults, but for a share of spans that is lower than 0.4, and so faster.
HEAD = {
    "top_lambda": 0.25,
    "max_span_length": 30,
    "ffnn_size": 1024,
    "dropout_prob": 0.3,
    "max_segment_len": 512,
}

with TemporaryDirectory() as folder:
    encoder = AutoModel.from_pretrained(ENCODER)
    encoder.config.coref_head = HEAD
    encoder.save_pretrained(folder)
    AutoTokenizer.from_pretrained(ENCODER).save_pretrained(folder)
    model = FCoref(folder, "cpu", spacy.blank("en"), enable_progress_bar=False)
    model.predict(["She warms it up, and then she starts."])
    taken = []
    for texts in json.load(sys.stdin):
        started = time.process_time()
        model.predict(texts)
        taken.append(time.process_time() - started)
print(json.dumps(taken))
