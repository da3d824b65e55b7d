"""Makes the tiny random encoders in testdata/models, and records what Transformers computes.

    python -m bench.reference.tiny_encoders

Each FAMILY-HEAD folder gets a checkpoint, a tokenizer of the family's own class, and a
reference.json in the form that bench.reference.encoder describes.
"""

import io
import json
import shutil
import string
from typing import Any

import sentencepiece
import torch
import transformers
from tokenizers import AddedToken, ByteLevelBPETokenizer

from bench.reference.encoder import HEADS, Reference, Text
from bench.reference.t5 import TESTDATA
from bench.reference.tokenizer_tiny import SENTENCES

WINDOW = 128
PIECES = 150
MERGES = 60
ALPHABET = string.ascii_letters + string.digits + ".,?!'\"-:;()"

SHAPE = {"hidden_size": 24, "num_hidden_layers": 2, "num_attention_heads": 3}
BERT = SHAPE | {"intermediate_size": 40, "max_position_embeddings": WINDOW}
ROBERTA = BERT | {
    "max_position_embeddings": WINDOW + 2,
    "type_vocab_size": 1,
    "layer_norm_eps": 1e-5,
}
FAMILIES: dict[str, dict[str, Any]] = {
    "bert": BERT,
    "roberta": ROBERTA,
    "xlm-roberta": ROBERTA,
    "distilbert": SHAPE | {"hidden_dim": 40, "max_position_embeddings": WINDOW},
    "albert": BERT | {"embedding_size": 16},
    "xlnet": {"d_model": 24, "n_layer": 2, "n_head": 3, "d_inner": 40},
    "bart": {"d_model": 24, "max_position_embeddings": WINDOW}
    | {f"{stack}_layers": 2 for stack in ("encoder", "decoder")}
    | {f"{stack}_attention_heads": 3 for stack in ("encoder", "decoder")}
    | {"encoder_ffn_dim": 40, "decoder_ffn_dim": 32},
}

NLI = {"id2label": dict(enumerate(["contradiction", "neutral", "entailment"]))}
TOPICS = {"id2label": dict(enumerate(["animals", "plants", "weather", "places"]))}
MOODS = {"id2label": dict(enumerate(["negative", "positive"]))}

# Each checkpoint's settings, beyond its family's.
MODELS: dict[tuple[str, str], dict[str, Any]] = {
    **{(family, head): {} for family in ("bert", "roberta", "distilbert") for head in HEADS},
    **{(family, head): {} for family in ("albert", "xlnet") for head in ("span", "choice")},
    ("bert", "labels"): TOPICS,
    ("roberta", "labels"): NLI,
    ("distilbert", "labels"): MOODS,
    ("albert", "labels"): TOPICS
    | {"num_hidden_layers": 4, "num_hidden_groups": 2, "inner_group_num": 2},
    ("albert", "mask"): {},
    ("xlm-roberta", "span"): {},
    ("xlnet", "labels"): MOODS,
    ("bart", "labels"): NLI,
}

TEXTS: list[Text] = [
    ("Owls hunt.",),
    ("When do owls hunt?", "Owls hunt at night, when the mice come out."),
    (
        "Where does the river run?",
        "The river runs through the old town, under three stone bridges, past a market, a school "
        "and a small café, to the sea.",
    ),
]


def unigrams(lower: bool) -> list[tuple[str, float]]:
    """Returns the pieces and scores that SentencePiece learns."""
    lines = [line.lower() if lower else line for line in (*SENTENCES, *ALPHABET)]
    trained = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=trained,
        vocab_size=PIECES,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
    )
    model = sentencepiece.SentencePieceProcessor(model_proto=trained.getvalue())
    return [(model.id_to_piece(n), model.get_score(n)) for n in range(3, PIECES)]


def specials(names: str) -> list[tuple[str, float]]:
    return [(name, 0.0) for name in names.split()]


def word_pieces() -> dict[str, int]:
    """Respells Unigram's pieces, since WordPiece's own trainer differs from run to run."""
    letters = sorted(set(ALPHABET.lower()))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
    pieces += [f"##{letter}" for letter in letters if letter.isalnum()]
    spelled = (f"##{piece}".removeprefix("##▁") for piece, _ in unigrams(lower=True))
    pieces += [piece for piece in spelled if piece.removeprefix("##").isalpha()]
    return {piece: n for n, piece in enumerate(dict.fromkeys(pieces))}


def byte_pairs() -> dict[str, Any]:
    tokenizer, first = ByteLevelBPETokenizer(), ["<s>", "<pad>", "</s>", "<unk>"]
    size = len(first) + 256 + MERGES
    tokenizer.train_from_iterator(SENTENCES, size, special_tokens=first, show_progress=False)
    model = json.loads(tokenizer.to_str())["model"]
    return {"vocab": model["vocab"] | {"<mask>": size}, "merges": list(map(tuple, model["merges"]))}


def new_tokenizer(family: str) -> Any:
    """Returns a tokenizer whose special tokens lie as the published checkpoints' do."""
    mask = AddedToken("<mask>", lstrip=True, normalized=False)
    match family:
        case "bert":
            return transformers.BertTokenizer(vocab=word_pieces())
        case "distilbert":
            return transformers.DistilBertTokenizer(vocab=word_pieces())
        case "roberta" | "bart":
            return transformers.RobertaTokenizer(**byte_pairs(), mask_token=mask)
        case "xlm-roberta":
            pieces = specials("<s> <pad> </s> <unk>") + unigrams(lower=False) + specials("<mask>")
            return transformers.XLMRobertaTokenizer(vocab=pieces, mask_token=mask)
        case "albert":
            pieces = specials("<pad> <unk> [CLS] [SEP] [MASK]") + unigrams(lower=True)
            return transformers.AlbertTokenizer(vocab=pieces)
        case _:
            first = specials("<unk> <s> </s> <cls> <sep> <pad> <mask> <eod> <eop>")
            return transformers.XLNetTokenizer(vocab=first + unigrams(lower=False))


def randomise(model: Any, width: int) -> None:
    """Draws every parameter, at a scale where each matters and attention is selective."""
    model.requires_grad_(False)
    for name, weight in model.named_parameters():
        noise = torch.randn(weight.shape)
        if "bias" in name:
            weight.copy_(0.3 * noise)
        elif weight.dim() == 1:  # a norm's gain
            weight.copy_(1 + 0.3 * noise)
        else:
            weight.copy_(1.5 * noise / width**0.5)


def main() -> None:
    for seed, ((family, head), settings) in enumerate(MODELS.items()):
        folder = TESTDATA / "models" / f"{family}-{head}"
        shutil.rmtree(folder, ignore_errors=True)
        tokenizer = new_tokenizer(family)
        tokenizer.model_max_length = WINDOW
        tokenizer.save_pretrained(folder)
        tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

        settings = FAMILIES[family] | settings | {"vocab_size": len(tokenizer)}
        model = HEADS[head].from_config(transformers.AutoConfig.for_model(family, **settings))
        torch.manual_seed(seed)
        randomise(model, model.config.hidden_size)
        model.save_pretrained(folder)
        Reference(folder, head).save(TEXTS, folder / "reference.json")


if __name__ == "__main__":
    main()
