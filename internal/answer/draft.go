package answer

import (
	"context"
	"fmt"
	"slices"

	"github.com/lory-qa/lory/qa"
)

// A draft is a record on its way to being answered. Copies are independent: no
// method writes to a slice that they share.
type draft struct {
	qa.Record

	// angle has the slots that the next prompt shows, and those still to fill.
	angle qa.Angle

	// lead is the slot whose probability is the record's confidence: the answer
	// if the model is free to give one, or else the first wanted slot.
	lead qa.Slot
}

func newDraft(rec qa.Record) draft {
	angle := rec.Angle()
	d := draft{Record: rec, angle: angle, lead: angle.Want[0]}
	if len(rec.Candidates) == 0 && slices.Contains(angle.Want, qa.Answer) {
		d.lead = qa.Answer
	}
	return d
}

// A method fills the answer and the result of a draft that wants nothing else.
type method func(context.Context, *draft) error

// answerBy returns d's record as answered by a method, or on an error unchanged.
func (d draft) answerBy(ctx context.Context, fill method, stream func(qa.Slot, string)) (qa.Record, error) {
	answered := d
	if err := fill(ctx, &answered); err != nil {
		return d.Record, err
	}
	newStreamer(stream).send(qa.Answer, answered.Answer)
	return answered.Record, nil
}

// knows reports whether the model is shown slot.
func (d *draft) knows(slot qa.Slot) bool { return slices.Contains(d.angle.Given, slot) }

// wants reports whether slot is still to be filled.
func (d *draft) wants(slot qa.Slot) bool { return slices.Contains(d.angle.Want, slot) }

// settle records that slot has its final value, to which the model gave the
// stated probability, and shows it to later steps.
func (d *draft) settle(slot qa.Slot, probability float64) {
	if slot == d.lead {
		d.Confidence = probability
	}
	d.angle.Want = slices.DeleteFunc(slices.Clone(d.angle.Want), func(s qa.Slot) bool { return s == slot })
	if !d.Has(slot) {
		return
	}
	at := len(d.angle.Given)
	if at > 0 && d.angle.Given[at-1] == qa.Context {
		at-- // models are trained with the context last
	}
	d.angle.Given = slices.Insert(slices.Clone(d.angle.Given), at, slot)
}

// stopped records how a piece of writing ended. One cut piece marks the record.
func (d *draft) stopped(stop qa.Stop) {
	if d.Stop != qa.StopLimit {
		d.Stop = stop
	}
}

// warnIfNothingWritten tells of generation options that went unused. They are no
// error, since one set of them may serve a run in which some records only choose.
func (d *draft) warnIfNothingWritten() {
	if d.Stop == "" && tunesSearch(d.Generation) {
		d.warn("generation: has no effect on a choice, which generates nothing")
	}
}

// warn adds the warnings that d does not have yet.
func (d *draft) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(d.Warnings, warning) {
			d.Warnings = append(slices.Clip(d.Warnings), warning)
		}
	}
}

func (d *draft) warnf(format string, args ...any) { d.warn(fmt.Sprintf(format, args...)) }

// alternative presents d as a runner-up that holds the wanted slots.
func (d *draft) alternative(want []qa.Slot) qa.Alternative {
	alt := qa.Alternative{Confidence: d.Confidence, Span: d.Span, Stop: d.Stop}
	for _, slot := range want {
		if slot == qa.Options {
			alt.Options = d.Options
		} else {
			alt.SetText(slot, d.Text(slot))
		}
	}
	return alt
}
