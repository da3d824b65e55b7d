"""Reads one passage with a peer: ENGINE FOLDER THREADS SETTINGS QUESTION CONTEXT."""

import json
import sys
from pathlib import Path

from tokenizers import Tokenizer

from bench.peers import load, span
from bench.peers.batcher import Batcher

engine, folder, threads, settings, question, context = sys.argv[1:]
peer = load.encoder(engine, Path(folder), int(threads), json.loads(settings))
tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
item = {"record": {"question": question, "context": context}}
print(*span.read(peer, tokenizer, Batcher(), [item]), flush=True)
