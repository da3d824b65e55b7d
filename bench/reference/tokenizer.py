"""Record how Transformers tokenizes and decodes text.

    python -m bench.reference.tokenizer DATA_FOLDER

In internal/tokenizer/testdata, a JSONL file beside each tiny tokenizer gets its results on the
texts below, and frames.json its special tokens around some. digests.json gets digests of the real
tokenizers' results on those texts and on public data.
"""

import argparse
import gzip
import hashlib
import itertools
import json
import shutil
import tempfile
import unicodedata
from pathlib import Path
from typing import Any, TypedDict

from huggingface_hub import hf_hub_download
from transformers import AutoTokenizer

TESTDATA = Path(__file__).parents[2] / "internal/tokenizer/testdata"
FAMILIES = TESTDATA / "families"
T5_MODELS = ["google-t5/t5-small", "google/flan-t5-small", "google/flan-t5-base"]
ENCODERS = [
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "albert/albert-base-v2",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "deepset/roberta-base-squad2",
    "distilbert/distilbert-base-cased-distilled-squad",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "facebook/bart-large-mnli",
    "google-bert/bert-base-uncased",
]

# ALBERT's tokenizer.json penalises pieces such as "2010,", and in the others' the mask takes the
# space before it. Their older files do neither.
LEGACY_DIFFERS = ["albert/albert-base-v2", "FacebookAI/roberta-base", "facebook/bart-large-mnli"]

XQUAD = "xquad/xquad.en.json.gz"
MANY_SCRIPTS = ["conceptnet/assertions-sample.csv.gz", "qa-zre/train.0.slice.tsv.gz"]

FRAMED_TEXTS = 100  # each alone, and paired with the one before
LINES_PER_FILE = 1000
DATA_FILES = [
    "boolq/dev.jsonl.gz",
    "challenge300/challenge300-outputs.tsv.gz",
    "cnn_dailymail/validation.slice.csv.gz",
    "iwslt/train.slice.de-en.de.gz",
    "wikisql/test.slice.tables.jsonl.gz",
    "yelp/yelp_labelled.txt.gz",
]

TEXTS = [
    # Plain text and prompts.
    "When do owls hunt?",
    "$answer$ ; $mcoptions$ = (A) at noon (B) at night",
    "She said: \"it's 3.50, isn't it?\" - and left...",
    "1234567890 0.000001 1,000,000 aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
    "I'll, he'd, WE'RE 'tis ''quoted'' ``twice`` ''' $5+3=8 ##ing a##b",
    "e" * 100 + " " + "e" * 101,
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
    "[CLS] a[MASK]b [mask] [UNK] [PAD] ［SEP］",
    "<s>owls  <mask> at<mask></s> <sep><cls> <eod>",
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


def is_mark(character: str) -> bool:
    return unicodedata.category(unicodedata.normalize("NFKD", character)[0]).startswith("M")


def is_dropped(normalizer: Any, character: str) -> bool:
    return normalizer is not None and not normalizer.normalize_str(character)


def tokenize(tokenizer: Any, text: str) -> Result:
    """Tokenize text, mending the cases in which Transformers misplaces a span."""
    # Deleting the first character shifts every later span; a space before it prevents that.
    normalizer = tokenizer.backend_tokenizer.normalizer
    lead = 1 if text and is_dropped(normalizer, text[0]) else 0
    encoded = tokenizer(" " * lead + text, add_special_tokens=False, return_offsets_mapping=True)
    spans = [(start - lead, end - lead) for start, end in encoded.offset_mapping]

    # Left out of every span are an accent that was dropped or merged into its letter, and the
    # first half of a doubled quote.
    missed = set(range(len(text))) - {i for start, end in spans for i in range(start, end)}
    accents = {
        i for i, c in enumerate(text) if is_mark(c) and (i in missed or is_dropped(normalizer, c))
    }
    quotes = {i for i in missed if text[i] in "`'"}
    byte_at = [0, *itertools.accumulate(len(c.encode()) for c in text)]
    tokens = []
    for token_id, (start, end) in zip(encoded.input_ids, spans, strict=True):
        if start - 1 in quotes:
            start -= 1
        while end in accents:
            end += 1
        tokens.append((token_id, byte_at[start], byte_at[end]))

    decoded = tokenizer.decode(
        encoded.input_ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
    )
    return {"text": text, "tokens": tokens, "decoded": decoded}


def frame(tokenizer: Any, first: str, second: str | None = None) -> dict[str, list[int]]:
    """Return a model's input. In a batch, an empty second text still makes a pair."""
    seconds = None if second is None else [second]
    encoded = tokenizer([first], seconds, return_token_type_ids=True)
    return {"ids": encoded.input_ids[0], "segments": encoded.token_type_ids[0]}


def digest(tokenizer: Any, texts: list[str]) -> dict[str, object]:
    """Summarise the results on texts, with separate digests so that a test can say what differs."""
    ids, spans, decoded, framed = (hashlib.sha256() for _ in range(4))
    for i, text in enumerate(texts):
        result = tokenize(tokenizer, text)
        for token_id, start, end in result["tokens"]:
            ids.update(f"{token_id}\n".encode())
            spans.update(f"{start} {end}\n".encode())
        decoded.update(f"{result['decoded']}\n".encode())
        if i < FRAMED_TEXTS:
            for f in frame(tokenizer, text), frame(tokenizer, text, texts[i - 1]):
                for token_id, segment in zip(f["ids"], f["segments"], strict=True):
                    framed.update(f"{token_id} {segment}\n".encode())
    return {
        "texts": len(texts),
        "ids": ids.hexdigest()[:16],
        "spans": spans.hexdigest()[:16],
        "decoded": decoded.hexdigest()[:16],
        "framed": framed.hexdigest()[:16],
    }


def first_lines(path: Path) -> list[str]:
    with gzip.open(path) as lines:
        return [line.decode() for line in itertools.islice(lines, LINES_PER_FILE)]


def passages_and_questions(path: Path) -> list[str]:
    texts = []
    for article in json.loads(gzip.decompress(path.read_bytes()))["data"]:
        for paragraph in article["paragraphs"]:
            texts += [paragraph["context"], *(qa["question"] for qa in paragraph["qas"])]
    return texts


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def record_tiny() -> None:
    frames = []
    for folder in [TESTDATA / "tiny", *sorted(p for p in FAMILIES.iterdir() if p.is_dir())]:
        tiny = AutoTokenizer.from_pretrained(folder)
        rows = [compact(tokenize(tiny, text)) + "\n" for text in TEXTS]
        folder.with_suffix(".jsonl").write_text("".join(rows))
        for texts in ["Who?"], ["Who?", "The owl."], ["", ""]:
            case = {"folder": folder.relative_to(TESTDATA).as_posix(), "texts": texts}
            frames.append(compact(case | frame(tiny, *texts)))
    (TESTDATA / "frames.json").write_text("[\n" + ",\n".join(frames) + "\n]\n")


def load_legacy(model: str) -> Any:
    """Load a model's tokenizer as if it had no tokenizer.json."""
    folder = Path(hf_hub_download(model, "config.json")).parent
    with tempfile.TemporaryDirectory() as scratch:
        ignore = shutil.ignore_patterns("tokenizer.json", "*.safetensors", "*.bin")
        shutil.copytree(folder, scratch, ignore=ignore, dirs_exist_ok=True)
        return AutoTokenizer.from_pretrained(scratch)


def record_real(data: Path) -> None:
    common = {"tiny.jsonl": TEXTS, XQUAD: passages_and_questions(data / XQUAD)}
    common |= {name: first_lines(data / name) for name in MANY_SCRIPTS}
    more = {name: first_lines(data / name) for name in DATA_FILES}
    digests = {}
    for model in T5_MODELS + ENCODERS:
        sources = common | more if model in T5_MODELS else common
        tokenizer = AutoTokenizer.from_pretrained(model)
        results = {name: digest(tokenizer, texts) for name, texts in sources.items()}
        digests[model] = {"published": results}
        if model in LEGACY_DIFFERS:
            legacy = load_legacy(model)
            results = {name: digest(legacy, texts) for name, texts in sources.items()}
            digests[model]["legacy"] = results
    (TESTDATA / "digests.json").write_text(json.dumps(digests, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    data = parser.parse_args().data
    record_tiny()
    record_real(data)


if __name__ == "__main__":
    main()
