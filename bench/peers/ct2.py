"""CTranslate2 in int8. The environment chooses its back end."""

import json
from pathlib import Path

import ctranslate2

from bench.peers import MAX_TOKENS, Ids, regrouped


class CTranslate2:
    def __init__(self, folder: Path, threads: int, workers: int) -> None:
        self.translator = ctranslate2.Translator(
            str(folder), compute_type="int8", intra_threads=threads, inter_threads=workers
        )
        self.pieces: list[str] = json.loads((folder / "shared_vocabulary.json").read_bytes())
        self.ids = {piece: index for index, piece in reversed(list(enumerate(self.pieces)))}

    def generate(self, inputs: list[Ids], beams: int) -> list[Ids]:
        results = self.translator.translate_batch(
            list(map(self._spell, inputs)),
            beam_size=beams,
            min_decoding_length=0,
            max_decoding_length=MAX_TOKENS,
        )
        return [[self.ids[piece] for piece in result.hypotheses[0]] for result in results]

    def score(self, inputs: list[Ids], targets: list[list[Ids]]) -> list[list[float]]:
        # The API takes pairs, so it cannot share an encoding; it adds each target's end token.
        results = self.translator.score_batch(
            [self._spell(ids) for ids, group in zip(inputs, targets, strict=True) for _ in group],
            [self._spell(target[:-1]) for group in targets for target in group],
        )
        return regrouped([sum(result.log_probs) for result in results], targets)

    def _spell(self, ids: Ids) -> list[str]:
        return [self.pieces[index] for index in ids]
