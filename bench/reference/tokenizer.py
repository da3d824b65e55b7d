"""Record how Transformers tokenizes and decodes text.

    python -m bench.reference.tokenizer DATA_FOLDER

internal/tokenizer/testdata/tiny.jsonl gets the tiny tokenizer's results on the texts below, and
digests.json gets digests of the real tokenizers' results on those and on lines of public data.
"""

import argparse
import gzip
import hashlib
import itertools
import json
import unicodedata
from pathlib import Path
from typing import Any, TypedDict

from transformers import AutoTokenizer

TESTDATA = Path(__file__).parents[2] / "internal/tokenizer/testdata"
MODELS = ["google-t5/t5-small", "google/flan-t5-small", "google/flan-t5-base"]

LINES_PER_FILE = 1000
DATA_FILES = [
    "boolq/dev.jsonl.gz",
    "challenge300/challenge300-outputs.tsv.gz",
    "cnn_dailymail/validation.slice.csv.gz",
    "conceptnet/assertions-sample.csv.gz",  # many languages and scripts
    "iwslt/train.slice.de-en.de.gz",
    "qa-zre/train.0.slice.tsv.gz",  # names in many scripts
    "wikisql/test.slice.tables.jsonl.gz",
    "yelp/yelp_labelled.txt.gz",
]

TEXTS = [
    # Plain text and prompts.
    "When do owls hunt?",
    "$answer$ ; $mcoptions$ = (A) at noon (B) at night",
    "She said: \"it's 3.50, isn't it?\" - and left...",
    "1234567890 0.000001 1,000,000 aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
    # White space and word marks.
    "",
    " ",
    "  leading,   inner and trailing  ",
    "tab\tline\nreturn\rboth\r\nend\r\n",
    "no\u00a0break thin\u2009wide\u3000line\u2028next\u0085tab\x0bfeed\x0c",
    "\u2581a\u2581\u2581b \u2581 c\u2581",
    # Characters that normalisation deletes, merges or expands.
    "\ufeffmarked text",
    "\x01first, in\x01side, last\x01 \x01\x01 alone",
    "nul\x00 bell\x07 escape\x1b[0m delete\x7f",
    "zero\u200bwidth soft\u00adhyphen joi\u200dner \u202eoverride \ufffd",
    "Cafe\u0301 and café, e\u0301te\u0301",
    "\u0301lone, x\u0301\u0302\u0303 stacked, e\u0323\u0302 twice, \u0301 spaced",
    "ﬁsh, ﬂour, oﬃce… ½ ™ ㎏ ① x² ﷺ",
    "Ａ ＡＢＣ １２３ ｶﾞｷﾞ Ａ\u0301",
    # Characters outside the vocabulary.
    "Győr",
    "{a} {{}} a\\b ~^`",
    "x < 3",
    "x { 3",
    "🦉 👩\u200d🔬 🇭🇺🇩🇪 👍🏽 ❤\ufe0f 1\ufe0f\u20e3",
    "\U0010ffff \ue000 𝒜𝓁𝓅𝒽𝒶",
    # Special tokens, and near misses.
    "$answer$ = no </s> [SEP]",
    "<pad><unk></s>",
    "The <extra_id_0> hunts at<extra_id_1>, not <extra_id_10>noon<extra_id_99>",
    "<extra_id_100> <extra_id_ </S> < /s> <</s>>",
    "＜/s> ＜unk>{ ＜extra_id_0>",
    # Other languages.
    "Die Eule jagt nachts über großen Wäldern.",
    "Où la chouette chasse-t-elle ? Près du cœur de la forêt.",
    "Bufnița vânează noaptea în pădure.",
    "¿Cuándo caza el búho? ¡Mañana!",
    "Baykuş İstanbul'da ışıksız avlanır.",
    "Con cú săn mồi vào ban đêm.",
    "Сова охотится ночью.",
    "Η κουκουβάγια κυνηγά τη νύχτα.",
    "تصطاد البومة في الليل.",
    "उल्लू रात में शिकार करता है।",
    "นกฮูกทำรังในป่า",
    "猫头鹰在夜间捕食。フクロウは夜に狩りをする。",
    "올빼미는 밤에 사냥한다. \u1100\u1161\u11a8",
]


class Result(TypedDict):
    text: str
    tokens: list[tuple[int, int, int]]  # id, start and end in bytes
    decoded: str


def tokenize(tokenizer: Any, text: str) -> Result:
    """Tokenize text, mending the two cases in which Transformers misplaces a span."""
    # Deleting the first character shifts every later span; a space before it prevents that.
    normalize = tokenizer.backend_tokenizer.normalizer.normalize_str
    lead = 1 if text and not normalize(text[0]) else 0
    encoded = tokenizer(" " * lead + text, add_special_tokens=False, return_offsets_mapping=True)
    spans = [(start - lead, end - lead) for start, end in encoded.offset_mapping]

    # An accent that was merged into its letter is left out of every span.
    covered = {i for start, end in spans for i in range(start, end)}
    merged = {i for i, c in enumerate(text) if unicodedata.combining(c) and i not in covered}
    byte_at = [0, *itertools.accumulate(len(c.encode()) for c in text)]
    tokens = []
    for token_id, (start, end) in zip(encoded.input_ids, spans, strict=True):
        while end in merged:
            end += 1
        tokens.append((token_id, byte_at[start], byte_at[end]))

    decoded = tokenizer.decode(
        encoded.input_ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
    )
    return {"text": text, "tokens": tokens, "decoded": decoded}


def digest(tokenizer: Any, texts: list[str]) -> dict[str, object]:
    """Summarise the results on texts, with separate digests so that a test can say what differs."""
    ids, spans, decoded = hashlib.sha256(), hashlib.sha256(), hashlib.sha256()
    for text in texts:
        result = tokenize(tokenizer, text)
        for token_id, start, end in result["tokens"]:
            ids.update(f"{token_id}\n".encode())
            spans.update(f"{start} {end}\n".encode())
        decoded.update(f"{result['decoded']}\n".encode())
    return {
        "texts": len(texts),
        "ids": ids.hexdigest()[:16],
        "spans": spans.hexdigest()[:16],
        "decoded": decoded.hexdigest()[:16],
    }


def first_lines(path: Path) -> list[str]:
    with gzip.open(path) as lines:
        return [line.decode() for line in itertools.islice(lines, LINES_PER_FILE)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    data = parser.parse_args().data

    tiny = AutoTokenizer.from_pretrained(TESTDATA / "tiny")
    rows = [json.dumps(tokenize(tiny, text), separators=(",", ":")) + "\n" for text in TEXTS]
    (TESTDATA / "tiny.jsonl").write_text("".join(rows))

    sources = {"tiny.jsonl": TEXTS} | {name: first_lines(data / name) for name in DATA_FILES}
    digests = {}
    for model in MODELS:
        tokenizer = AutoTokenizer.from_pretrained(model)
        digests[model] = {name: digest(tokenizer, texts) for name, texts in sources.items()}
    (TESTDATA / "digests.json").write_text(json.dumps(digests, indent=1) + "\n")


if __name__ == "__main__":
    main()
