"""Records what Transformers computes with published encoders, on texts of our own.

    python -m bench.reference.real_encoders

Each model gets testdata/reference/NAME.json, in the form that bench.reference.encoder describes.
"""

import argparse
from pathlib import Path

from bench.reference.encoder import Reference, Text
from bench.reference.t5 import TESTDATA

MODELS = {
    "albert/albert-base-v2": "mask",
    "google-bert/bert-base-uncased": "mask",
    "distilbert/distilbert-base-uncased": "mask",
    "FacebookAI/roberta-base": "mask",
    "FacebookAI/xlm-roberta-base": "mask",
    "deepset/roberta-base-squad2": "span",
    "distilbert/distilbert-base-cased-distilled-squad": "span",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": "labels",
    "facebook/bart-large-mnli": "labels",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "labels",
}

# A masked language model takes a pass for each token, so its texts are short.
SHORT: list[Text] = [
    ("Yes",),
    ("Owls hunt at night.",),
    ("The jar wouldn't fit on the shelf, because it was too tall.",),
    ("In 1972, two children paid $3.50 for a well-worn map!",),
    ("Zoë's café in Győr serves crème brûlée.",),
    ("Сова охотится ночью. 猫头鹰 🦉",),
    ("When do owls hunt?", "They hunt at night."),
    ("A magnet attracts iron.", "It doesn't attract glass."),
]

PASSAGE = """\
The lighthouse at Skarvøy stands on a low island, four kilometres from the nearest harbour. It was \
built between 1871 and 1874, after a winter in which eleven fishing boats were lost on the reef. \
The stone came from a quarry on the mainland, and every block had to be rowed across in calm \
weather and hauled up the beach by two horses.

The first keeper, Ingrid Håland, lived there for twenty-six years. Each evening she climbed the \
112 steps to light the lamp, and every three hours she wound the clockwork that turned the lens. \
Her notebooks record the wind, the passing ships and the birds that struck the glass on foggy \
nights. Biologists still use them, because nobody else was counting birds on that coast so early. \
She kept goats, grew potatoes behind a wall of driftwood, and taught her four children to read \
from the labels on the supply crates.

The lamp burned fish oil at first, then paraffin, and it was not given electricity until 1953, \
when a cable was laid under the sound. A storm broke the cable nine years later, and for six weeks \
the keepers ran the light from a borrowed tractor engine. The last of them left in 1988. Since \
then the light has been automatic: it draws its power from solar panels, and a technician visits \
twice a year to clean the lens and test the batteries.

Today the keeper's house is a small hostel with fourteen beds, which is open from May to \
September. Guests must bring their own food and take their rubbish home with them. The northern \
half of the island is closed in spring, when about 3,000 pairs of terns nest among the rocks. Most \
visitors say that the crossing is rough and the beds are hard, but that the view from the gallery \
at sunrise is the finest they have ever seen."""

VARIED: list[Text] = [
    ("What a lovely, quiet little film.",),
    ("When do owls hunt?", "Owls hunt at night, when the mice come out."),
    ("Who built the bridge?", "The river runs under three stone bridges to the sea."),
    ("The soup was cold and the waiter was rude.", "This review is about a restaurant."),
    ("How much did the map cost?", "In 1972, two children paid $3.50 for a well-worn map!"),
    ("What does Zoë's café serve?", "Zoë's café in Győr serves crème brûlée — and nothing else."),
    ("Which bird is it?", "Сова охотится ночью. 猫头鹰 means “owl” 🦉."),
    ("How long did the first keeper live on the island?", PASSAGE),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", action="append", choices=MODELS, help="default: all")
    for name in parser.parse_args().model or MODELS:
        head, path = MODELS[name], TESTDATA / "reference" / f"{Path(name).name}.json"
        Reference(name, head).save(SHORT if head == "mask" else VARIED, path)
        print(f"wrote {path}", flush=True)


if __name__ == "__main__":
    main()
