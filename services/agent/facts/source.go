package facts

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"drover/models/spec"
)

const (
	// maxSource bounds a file, and what a program prints, in bytes.
	maxSource = 64 << 10
	// maxDepth is how deeply a fact's lists and mappings may nest.
	maxDepth = 20
)

var errTooLarge = fmt.Errorf("it gives more than %d KiB", maxSource>>10)

// reading is what came of reading a source. Without values, its last ones stay.
type reading struct {
	source
	values spec.Values
	faults spec.Errors
}

func (c *Collector) read(ctx context.Context, s source) reading {
	var data []byte
	var err error
	name := s.path
	switch {
	case s.barred != "":
		err = errors.New(s.barred)
	case s.program:
		data, err = run(ctx, s.path, c.timeout)
		name += " (its output)"
	default:
		data, err = readFile(s.path)
	}
	r := reading{source: s}
	if err != nil {
		r.faults = spec.Errors{{File: s.path, Message: reason(err)}}
		return r
	}
	r.values, err = c.decode(name, data)
	r.faults.Nest("", err)
	return r
}

func readFile(path string) ([]byte, error) {
	// It may have become a FIFO since it was inspected.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxSource+1))
	if len(data) > maxSource {
		return nil, errTooLarge
	}
	return data, err
}

// decode returns the facts in data. An error beside them names the keys that were left out.
func (c *Collector) decode(file string, data []byte) (spec.Values, error) {
	docs, err := spec.ParseSettings(file, data)
	if err != nil {
		return nil, err
	}
	values := spec.Values{}
	var refused spec.Errors
	for _, doc := range docs {
		var whole spec.Value
		if err := doc.Decode(&whole); err != nil {
			return nil, err
		}
		if whole.Kind() != spec.Object {
			return nil, doc.Locate(spec.Invalid("", "write facts as key=value lines, or as a mapping in JSON or YAML"))
		}
		var faults spec.Errors
		for _, key := range whole.Fields().Names() {
			switch name, value := strings.TrimSpace(key), whole.Fields()[key]; {
			case name == "" || len(name) > spec.MaxName:
				faults.Add("", "the name of a fact has 1 to %d characters, which %s has not", spec.MaxName, spec.Quote(name))
			case c.reserved(name):
				faults.Add(key, "a built-in fact cannot be replaced: choose another name")
			case depth(value) > maxDepth:
				faults.Add(key, "lists and mappings nest more than %d deep", maxDepth)
			default:
				values[name] = value
			}
		}
		refused.Nest("", doc.Locate(faults.Err()))
	}
	return values, refused.Err()
}

func (c *Collector) reserved(name string) bool {
	return name == Errors || slices.ContainsFunc(c.probes, func(p probe) bool { return p.name == name })
}

func depth(v spec.Value) (deepest int) {
	for _, child := range slices.AppendSeq(slices.Clone(v.Items()), maps.Values(v.Fields())) {
		deepest = max(deepest, 1+depth(child))
	}
	return deepest
}
