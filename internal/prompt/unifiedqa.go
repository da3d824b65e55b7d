package prompt

import (
	"strings"

	"github.com/lory-qa/lory/qa"
)

// unifiedParts lists the question, the options and the passage. UnifiedQA has no
// field for an explanation, which it reads as one more passage.
func unifiedParts(given shown) []part {
	var parts []part
	for _, slot := range []qa.Slot{qa.Question, qa.Options, qa.Explanation, qa.Context} {
		p := given.part("", slot)
		// The space keeps a user's backslash and n from acting as the separator.
		p.value = strings.ReplaceAll(strings.ToLower(p.value), `\n`, `\ n`)
		parts = append(parts, p)
	}
	unquote(parts)
	return parts
}

func unifiedReply(value string) string {
	parts := []part{{value: strings.ToLower(value)}}
	unquote(parts)
	return parts[0].value
}

// unquote removes the first and the last single quote among parts, if there are
// two, as UnifiedQA's training did.
func unquote(parts []part) {
	var first, last *string
	quotes := 0
	for i := range parts {
		if n := strings.Count(parts[i].value, "'"); n > 0 {
			quotes += n
			last = &parts[i].value
			if first == nil {
				first = last
			}
		}
	}
	if quotes >= 2 {
		*first = strings.Replace(*first, "'", "", 1)
		at := strings.LastIndex(*last, "'")
		*last = (*last)[:at] + (*last)[at+1:]
	}
}
