package file

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// maxSigMFEntries is the most captures or annotations in a recording. It is more than
// the largest metadata file can hold of useful ones.
const maxSigMFEntries = 1 << 19

// Metadata is what a SigMF recording says beside its format and its captures: the
// author, licence, description and other global fields, and the annotations. It goes
// from [Reader.Metadata] to [WriterConfig.Metadata]. The zero value says nothing.
type Metadata struct {
	global      map[string]json.RawMessage
	annotations json.RawMessage
	offset      int64 // the index that the annotations give to the first sample
}

// WithoutAnnotations returns m for a recording whose samples are not the annotated ones.
func (m Metadata) WithoutAnnotations() Metadata { return Metadata{global: m.global} }

// sigmfLayoutKeys describe one pair of files, and so do not carry over to another.
var sigmfLayoutKeys = []string{
	"core:datatype", "core:version", "core:sample_rate", "core:num_channels", "core:recorder", "core:dataset", "core:offset",
	"core:trailing_bytes", "core:metadata_only", "core:sha512", "core:data_doi", "core:meta_doi", "core:collection", "deconv:sample_rate",
}

// A sigmfExtension declares a namespace of keys.
type sigmfExtension struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Optional bool   `json:"optional"`
}

var deconvExtension = sigmfExtension{Name: "deconv", Version: "1.0.0", Optional: true}

// extensions returns the namespaces that m declares, as far as they can be read.
func (m Metadata) extensions() (all []sigmfExtension) {
	const most = 64
	_ = eachEntry(m.global["core:extensions"], func(e sigmfExtension) { // Before version 1, they were an object.
		if e.Name != "" && e.Name != deconvExtension.Name && len(all) < most {
			all = append(all, e)
		}
	})
	return all
}

// eachEntry calls take for each element of a JSON array, which may be missing.
func eachEntry[T any](array json.RawMessage, take func(T)) error {
	d := json.NewDecoder(bytes.NewReader(array))
	if open, _ := d.Token(); open == nil {
		return nil
	} else if open != json.Delim('[') {
		return fmt.Errorf("%.20s is not a list", array)
	}
	for count := 0; d.More(); count++ {
		if count == maxSigMFEntries {
			return fmt.Errorf("a list has over %d entries", maxSigMFEntries)
		}
		var entry T
		if err := d.Decode(&entry); err != nil {
			return err
		}
		take(entry)
	}
	return nil
}

// marshalGlobal returns the global object: the fields of layout, and the others of m.
func (m Metadata) marshalGlobal(layout sigmfGlobal) ([]byte, error) {
	fields := map[string]json.RawMessage{}
	maps.Copy(fields, m.global)
	for _, key := range append(slices.Clone(sigmfLayoutKeys), "core:extensions") {
		delete(fields, key)
	}
	extensions := m.extensions()
	if layout.OtherRate != 0 {
		extensions = append(extensions, deconvExtension)
	}
	own, err := json.Marshal(struct {
		sigmfGlobal
		Extensions []sigmfExtension `json:"core:extensions,omitempty"`
	}{layout, extensions})
	if err == nil {
		err = json.Unmarshal(own, &fields)
	}
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(fields, "  ", "  ")
}

// An Annotation marks something in a SigMF recording, such as a burst.
type Annotation struct {
	Start, Count int64 // in frames of the recording
	// Low and High are its edges, in hertz from the frequency to which the receiver was
	// tuned. If they are equal, they are left out.
	Low, High      float64
	Label, Comment string
}

// A sigmfAnnotation is an annotation as it is written.
type sigmfAnnotation struct {
	start int64
	text  []byte
}

// marshal returns a as JSON, for a receiver that was tuned to a frequency.
func (a Annotation) marshal(frequency float64) ([]byte, error) {
	entry := struct {
		Start   int64    `json:"core:sample_start"`
		Count   int64    `json:"core:sample_count"`
		Low     *float64 `json:"core:freq_lower_edge,omitempty"`
		High    *float64 `json:"core:freq_upper_edge,omitempty"`
		Label   string   `json:"core:label,omitempty"`
		Comment string   `json:"core:comment,omitempty"`
	}{Start: a.Start, Count: a.Count, Label: a.Label, Comment: a.Comment}
	if a.Low != a.High {
		entry.Low, entry.High = new(frequency+a.Low), new(frequency+a.High)
	}
	return json.Marshal(entry)
}

// keptAnnotations returns those of m that start within so many frames.
func (m Metadata) keptAnnotations(frames int64) (kept []sigmfAnnotation, err error) {
	var failure error
	err = eachEntry(m.annotations, func(fields map[string]json.RawMessage) {
		var start whole
		if start.UnmarshalJSON(fields["core:sample_start"]) != nil {
			return // It marks no place.
		}
		if int64(start) >= m.offset { // Some programs count from the file's start all the same.
			start -= whole(m.offset)
		}
		fields["core:sample_start"] = strconv.AppendInt(nil, int64(start), 10)
		text, err := json.Marshal(fields)
		failure = cmp.Or(failure, err)
		if int64(start) < frames {
			kept = append(kept, sigmfAnnotation{int64(start), text})
		}
	})
	return kept, cmp.Or(err, failure)
}
