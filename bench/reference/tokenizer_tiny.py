"""Train the tiny T5 tokenizer that the offline tests use, and save it in both formats.

    python -m bench.reference.tokenizer_tiny

The tiny test models share its ids, so regenerate their references afterwards.
"""

import io
import json
import string
import tempfile
from pathlib import Path

import sentencepiece
from sentencepiece import sentencepiece_model_pb2
from transformers import AutoTokenizer

FOLDER = Path(__file__).parents[2] / "internal/tokenizer/testdata/tiny"
PIECES = 290
SENTINELS = 100

# Like T5's, this alphabet lacks braces, the less-than sign, the backslash and most accents.
ALPHABET = string.ascii_letters + string.digits + "$=;():?.,-'\"é"

# One rule of each kind in T5's normaliser, which is 240 KB in full.
RULES = {
    **dict.fromkeys("\t\n\r\u00a0\ufeff", " "),
    "\x01": "",
    "e\u0301": "é",
    "ﬁ": "fi",
    "…": "...",
    "Ａ": "A",
    "＜": "<",
}

SENTENCES = """\
$answer$ ; $mcoptions$ ; $question$ = When do owls hunt? ; $context$ = Owls hunt at night.
$answer$ = at night ; $explanation$ = Owls see well in the dark, and mice come out at night.
$question$ ; $answer$ = gravity ; $mcoptions$ = (A) magnetism (B) gravity (C) friction
$explanation$ ; $context$ = Gravity pulls objects to the ground, and friction slows them.
Question: Which force pulls objects to the ground? Options: magnetism, gravity, friction.
Question: What color is the sky on a clear day? Answer: The sky is blue.
Context: The river runs through the old town, under three stone bridges, to the sea.
Context: The town has a market, a school and a small café that serves fish.
Answer the question from the context, or say "no" if the text does not tell.
Write a question about the text, then write the answer and explain it.
Explain why water turns to ice in winter, and why the ice melts in spring.
Choose the best of the following options, and give the reason for your answer.
Which of the following animals live in water? Fish and whales live in water.
Which planet is nearest to the sun? The earth is the third planet from the sun.
What do plants need to grow? Plants need light, water and air to grow.
What is the capital of the country? The capital is the largest city on the river.
Where do birds build their nests? Most birds build their nests in trees.
Where does the light of the moon come from? It comes from the sun.
Who wrote the first book about the stars? A teacher wrote it in 1850.
Who found the old map? Two children found the map in the school in 1972.
Why does a stone sink while wood floats? A stone is heavier than water.
Why are the days longer in summer than in winter? The earth is tilted.
How many legs does a spider have? A spider has 8 legs, and an ant has 6.
How does sound travel? Sound travels through air and water as a wave.
When the wind blows from the north, the weather turns cold and the birds fly south.
The teacher's question was short, but the children couldn't find the answer.
The quick brown fox jumps over a lazy dog; the dog doesn't move.
Heat is a kind of energy, and energy moves from warm things to cold things.
A magnet attracts iron, but it does not attract wood, paper or glass.
Yes, the well-known story is true: people were reading and writing there long ago.
No, there are not more than 34 houses between the forest and the mountain.
Some animals sleep through the winter, while other animals hunt for food at noon.
People keep books and paper in the house, and many people read a story at night.
The forest on the mountain gives wood, food and clear water to the city.
Iron and glass are heavy; sound moves faster through them than through air.
""".splitlines()


def code_points(text: str) -> str:
    return " ".join(f"{ord(character):X}" for character in text)


def train(**ids: object) -> bytes:
    """Return a SentencePiece model, given the trainer's options for its special tokens."""
    trained = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch:
        rules = Path(scratch, "rules.tsv")
        rules.write_text("".join(f"{code_points(a)}\t{code_points(b)}\n" for a, b in RULES.items()))
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter([*SENTENCES, *ALPHABET]),
            model_writer=trained,
            vocab_size=PIECES,
            character_coverage=1.0,
            normalization_rule_tsv=str(rules),
            num_threads=1,
            minloglevel=2,
            **ids,
        )
    model = sentencepiece_model_pb2.ModelProto.FromString(trained.getvalue())
    model.normalizer_spec.ClearField("normalization_rule_tsv")  # a temporary path
    return bytes(model.SerializeToString())


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    config = {"tokenizer_class": "T5Tokenizer", "extra_ids": SENTINELS, "model_max_length": 512}
    (FOLDER / "tokenizer_config.json").write_text(json.dumps(config, indent=2) + "\n")
    (FOLDER / "spiece.model").write_bytes(train(pad_id=0, eos_id=1, unk_id=2, bos_id=-1))
    converted = FOLDER / "tokenizer.json"
    converted.unlink(missing_ok=True)
    AutoTokenizer.from_pretrained(FOLDER).backend_tokenizer.save(str(converted), pretty=False)


if __name__ == "__main__":
    main()
