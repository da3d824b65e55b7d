package qa

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A jsonField is a field of [Record] that has a name in JSON.
type jsonField struct {
	name     string
	index    []int
	isResult bool
}

// jsonFields lists them in order, from the struct tags. A record is read and
// written a field at a time, so that one bad field spoils no other.
var jsonFields = sync.OnceValue(func() []jsonField {
	var fields []jsonField
	for _, f := range reflect.VisibleFields(reflect.TypeFor[Record]()) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			_, isResult := reflect.TypeFor[Result]().FieldByName(f.Name)
			fields = append(fields, jsonField{name, f.Index, isResult})
		}
	}
	return fields
})

func (f jsonField) in(r *Record) reflect.Value {
	return reflect.ValueOf(r).Elem().FieldByIndex(f.index)
}

// MarshalJSON writes the record's own fields, then its Extra fields by name.
//
// It leaves <, > and & as they are. [json.Marshal] escapes them afterwards; a
// [json.Encoder] can be told not to.
func (r Record) MarshalJSON() ([]byte, error) {
	r.Alternatives = slices.Clone(r.Alternatives)
	for _, field := range r.spans() {
		span := **field
		if *field = span.inCodePoints(r.Context); *field == nil {
			return nil, fmt.Errorf("span: bytes %d to %d are not in the context", span.Start, span.End)
		}
	}
	var object jsonObject
	extra := maps.Clone(r.Extra)
	for _, field := range jsonFields() {
		if value, ok := r.jsonValue(field); ok {
			object.add(field.name, value)
			delete(extra, field.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		object.add(name, extra[name])
	}
	return object.close()
}

// jsonValue returns what to write for field, if anything.
func (r *Record) jsonValue(field jsonField) (any, bool) {
	if number := r.Extra["id"]; field.name == "id" && r.ID != "" && r.ID == string(number) {
		return number, true
	}
	value := field.in(r)
	empty := value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0
	return value.Interface(), !empty || r.reports(field.name)
}

// reports tells whether the named field is part of the model's reply, and so is
// written even when empty.
func (r *Record) reports(name string) bool {
	answered := r.Stop != "" || r.Choice != nil || r.Span != nil || r.NoAnswer || len(r.Scores) > 0
	if !answered || r.Error != "" {
		return false
	}
	switch name {
	case "confidence":
		return true
	case "output":
		return r.Input != ""
	}
	return r.field(Slot(name)) != nil && slices.Contains(r.Angle().Want, Slot(name))
}

// jsonObject builds an object whose members keep their order.
type jsonObject struct {
	buf bytes.Buffer
	err error
}

func (o *jsonObject) add(name string, value any) {
	if o.buf.Len() > 0 {
		o.buf.WriteByte(',')
	}
	o.encode(name, name)
	o.buf.WriteByte(':')
	o.encode(name, value)
}

func (o *jsonObject) encode(name string, value any) {
	encoder := json.NewEncoder(&o.buf)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		o.err = fmt.Errorf("%s: %w", name, err)
		return
	}
	o.buf.Truncate(o.buf.Len() - len("\n"))
}

func (o *jsonObject) close() ([]byte, error) {
	if o.err != nil {
		return nil, o.err
	}
	return slices.Concat([]byte("{"), o.buf.Bytes(), []byte("}")), nil
}
