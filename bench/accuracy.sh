#!/usr/bin/env bash
# Runs the evaluations behind the accuracy table in docs/measurements.md, and
# prints each report as a line of JSON. Needs lory on the PATH.
# Usage: bench/accuracy.sh DATA_DIR
set -euo pipefail
cd "$1"

base=google/flan-t5-base
large=google/flan-t5-large
reader=deepset/roberta-base-squad2

# score MODELS FILE [FLAG]...
score() {
	for model in $1; do
		lory eval "${@:2}" --model "$model" --json
	done
}

for file in commonsenseqa/dev_rand_split.jsonl arc/ARC-Easy-Dev.jsonl arc/ARC-Challenge-Dev.jsonl \
	openbookqa/dev.jsonl piqa/valid.jsonl anli/dev.jsonl socialiqa/dev.jsonl winogrande/dev.jsonl \
	mctest/mc500.dev.tsv race/dev.slice.tar challenge300/challenge300-probes-v1.jsonl; do
	score "$base $large" "$file.gz"
done
score "$base $large" arc/ARC-Easy-Dev.jsonl.gz --angle Q-A
score "$base $large" boolq/dev.jsonl.gz --limit 1000
score "$base $large" narrativeqa/summaries-qa.slice.jsonl.gz --limit 300
score "$base $large $reader" squad/dev-v1.1.json.gz --limit 1000
score "$base $large $reader" squad/dev-v2.0.half.json.gz --limit 1000
score "$base $large facebook/bart-large-mnli distilbert/distilbert-base-uncased-finetuned-sst-2-english" \
	yelp/yelp_labelled.txt.gz --no-header --column text=1 --column label=2 --label 0=negative --label 1=positive
