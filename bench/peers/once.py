"""The least Python that answers one prompt with a peer: ENGINE FOLDER THREADS QUANTISATION PROMPT.

SentencePiece loads faster than the tokenizers library, and only the engine named is imported.
"""

import sys
from pathlib import Path

import sentencepiece

from bench.peers import END, MAX_TOKENS

engine, folder, threads, quantisation, prompt = sys.argv[1:]
tokenizer = sentencepiece.SentencePieceProcessor(f"{folder}/spiece.model")
source = [*tokenizer.encode(prompt), END]

if engine == "ctranslate2":
    import ctranslate2

    translator = ctranslate2.Translator(folder, compute_type="int8", intra_threads=int(threads))
    pieces = tokenizer.id_to_piece(source)
    [result] = translator.translate_batch([pieces], beam_size=1, max_decoding_length=MAX_TOKENS)
    output = result.hypotheses[0]
elif engine == "onnxruntime":
    from bench.peers.ort import OnnxRuntime

    [output] = OnnxRuntime(Path(folder), int(threads), quantisation).generate([source], 1)
else:
    from bench.peers.pytorch import PyTorch

    [output] = PyTorch(Path(folder), int(threads)).generate([source], 1)

print(tokenizer.decode(output), flush=True)
