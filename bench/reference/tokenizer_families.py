"""Train a tiny tokenizer of each encoder family, and save it in its old format and its new.

    python -m bench.reference.tokenizer_families

Record their references afterwards with bench.reference.tokenizer.
"""

import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer
from transformers import AutoTokenizer

from bench.reference.tokenizer import FAMILIES, TEXTS
from bench.reference.tokenizer_tiny import ALPHABET, SENTENCES, train

PIECES = 420

# The last texts are in other languages. Half stay out, to leave some characters unknown.
CORPUS = [*SENTENCES, *ALPHABET, *TEXTS[-13::2]]


def word_pieces(folder: Path, *, lower: bool) -> None:
    trainer = BertWordPieceTokenizer(lowercase=lower)
    trainer.train_from_iterator(CORPUS, vocab_size=PIECES, show_progress=False)
    trainer.save_model(str(folder))


def byte_pairs(folder: Path) -> None:
    trainer = ByteLevelBPETokenizer()
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    runs = ["a" * 9, " " * 5, "0" * 5]  # their merges overlap one another
    corpus = [*CORPUS, *runs * 9]
    trainer.train_from_iterator(corpus, PIECES, special_tokens=specials, show_progress=False)
    trainer.save_model(str(folder))


def sentence_pieces(folder: Path, file: str = "spiece.model", **ids: object) -> None:
    (folder / file).write_bytes(train(**ids))


def save(name: str, write_vocabulary: Callable[[Path], None], **config: object) -> None:
    folder = FAMILIES / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    write_vocabulary(folder)
    (folder / "tokenizer_config.json").write_text(json.dumps(config, indent=2) + "\n")
    backend = AutoTokenizer.from_pretrained(folder).backend_tokenizer
    backend.save(str(folder / "tokenizer.json"), pretty=False)


def main() -> None:
    uncased, cased = partial(word_pieces, lower=True), partial(word_pieces, lower=False)
    save("bert", uncased, tokenizer_class="BertTokenizer")
    save("distilbert", cased, tokenizer_class="DistilBertTokenizerFast", do_lower_case=False)

    mask = {"__type": "AddedToken", "content": "<mask>", "lstrip": True, "normalized": False}
    save("roberta", byte_pairs, tokenizer_class="RobertaTokenizer", mask_token=mask)

    controls = ["[CLS]", "[SEP]", "[MASK]"]
    albert = partial(
        sentence_pieces, pad_id=0, unk_id=1, bos_id=-1, eos_id=-1, control_symbols=controls
    )
    save("albert", albert, tokenizer_class="AlbertTokenizer")

    fairseq = partial(sentence_pieces, file="sentencepiece.bpe.model")
    save("xlm-roberta", fairseq, tokenizer_class="XLMRobertaTokenizer")

    controls = ["<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"]
    xlnet = partial(sentence_pieces, control_symbols=controls)
    save("xlnet", xlnet, tokenizer_class="XLNetTokenizer")


if __name__ == "__main__":
    main()
