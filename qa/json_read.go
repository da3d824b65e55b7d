package qa

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

// UnmarshalJSON reads a record. Null is the same as an absent field, and slot
// names may be in any case.
//
// An error names the first field at fault. The other fields are read all the
// same, and faulty ones are kept in Extra, so that the record can be written
// back with its error. A result field of the wrong type is dropped: it is
// another program's, and would be cleared anyway.
func (r *Record) UnmarshalJSON(data []byte) error {
	var members map[string]json.RawMessage
	if err := decodeStrict(data, &members); err != nil {
		return fmt.Errorf("a record %w", err)
	}
	if members == nil {
		return nil // null, which by convention changes nothing
	}
	*r = Record{}
	var first error
	for _, name := range slices.Sorted(maps.Keys(members)) {
		keep, err := r.setField(fieldName(name, members), members[name])
		if keep || err != nil {
			r.keep(name, members[name])
		}
		first = cmp.Or(first, err)
	}
	if len(r.Alternatives) > max(MaxTop, MaxSequences) {
		r.Alternatives = nil // another program's, and each would cost a pass over the context
	}
	for _, field := range r.spans() {
		*field = (*field).inBytes(r.Context)
	}
	return first
}

// fieldName reads "Question" as "question", unless the object has both.
func fieldName(name string, members map[string]json.RawMessage) string {
	lower := strings.ToLower(name)
	if _, taken := members[lower]; !taken && slices.Contains(Slots(), Slot(lower)) {
		return lower
	}
	return name
}

// setField reads one member, and reports whether it also belongs in Extra.
func (r *Record) setField(name string, raw json.RawMessage) (keep bool, err error) {
	at := slices.IndexFunc(jsonFields(), func(f jsonField) bool { return f.name == name })
	if at >= 0 && jsonFields()[at].isResult {
		if field := jsonFields()[at].in(r); json.Unmarshal(raw, field.Addr().Interface()) != nil {
			field.SetZero()
		}
		return false, nil
	}
	switch {
	case !utf8.Valid(raw): // encoding/json would replace the bad bytes without a word
		return true, fmt.Errorf("%s: invalid UTF-8; save the text as UTF-8", name)
	case at < 0:
		return true, nil
	case name == "id" && (raw[0] == '-' || '0' <= raw[0] && raw[0] <= '9'):
		r.ID = string(raw)
		return true, nil
	}
	field := jsonFields()[at].in(r)
	if err := decodeStrict(raw, field.Addr().Interface()); err != nil {
		field.SetZero()
		return true, fmt.Errorf("%s: %w", name, err)
	}
	return false, nil
}

func (r *Record) keep(name string, raw json.RawMessage) {
	if r.Extra == nil {
		r.Extra = make(map[string]json.RawMessage)
	}
	r.Extra[name] = bytes.ToValidUTF8(raw, []byte("\uFFFD"))
}

// UnmarshalJSON refuses an unknown option, and a zero that would be taken for
// "use the default".
func (g *Generation) UnmarshalJSON(data []byte) error {
	type plain Generation
	var written map[string]any
	if err := cmp.Or(decodeStrict(data, (*plain)(g)), json.Unmarshal(data, &written)); err != nil {
		return err
	}
	for _, name := range []string{"max_length", "num_beams", "num_return_sequences", "top_p", "temperature", "repetition_penalty"} {
		if written[name] == 0.0 {
			return fmt.Errorf("%s must be above 0", name)
		}
	}
	return nil
}

// decodeStrict is [json.Unmarshal] without unknown keys, and with errors that
// speak of JSON's types, not Go's.
func decodeStrict(data []byte, target any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(target)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return errors.New(strings.TrimSpace(fmt.Sprintf("%s needs %s, found %.40s", wrong.Field, describe(wrong.Type), wrong.Value)))
	}
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "a list of strings"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Uint64:
		return "a whole number from 0 up"
	case reflect.Float64:
		return "a number"
	}
	return "an object"
}
