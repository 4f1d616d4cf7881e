package facts

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"drover/models/protocol"
	"drover/models/spec"
)

// Errors is the fact that lists what is wrong with the custom facts. It is absent while nothing is.
const Errors = "fact_errors"

const (
	// refreshInterval is how often every probe and source is read again.
	refreshInterval = 5 * time.Minute
	// scanInterval is how often the folders are listed. Unlike a watch, that also
	// sees the target of a link change, and a folder above a program become safe.
	scanInterval = 500 * time.Millisecond
	settleTime   = 100 * time.Millisecond

	// maxCustom bounds the facts of all sources together, as JSON.
	maxCustom = protocol.MaxFacts / 2
	// Errors lists at most maxErrors, each of at most maxError characters.
	maxErrors = 20
	maxError  = 500
)

// Options say where custom facts come from.
type Options struct {
	// Folders are absolute paths. A key in a later one wins.
	Folders []string
	// NoPrograms, if set, is why executables must not be run.
	NoPrograms string
	// Root is the folder that managed paths are confined to, if there is one.
	Root string
}

// Memory is the last values, on which a probe or a source that fails falls back.
type Memory struct {
	BuiltIn spec.Values `json:"built_in"`
	// Custom is by the path of the source.
	Custom map[string]spec.Values `json:"custom"`
}

// Equal reports whether two memories hold the same.
func (m Memory) Equal(other Memory) bool {
	return m.BuiltIn.Equal(other.BuiltIn) && maps.EqualFunc(m.Custom, other.Custom, spec.Values.Equal)
}

// Collector gathers a machine's facts, for one goroutine.
type Collector struct {
	opts    Options
	probes  []probe
	timeout time.Duration

	// updates tells when the system's software has changed, and seen is what it last said.
	updates func() string
	seen    string

	memory  Memory
	sources []source
	faults  map[string]spec.Errors
}

// New returns a collector that carries on from memory, which may be empty.
func New(opts Options, memory Memory) *Collector {
	opts.Folders = slices.Compact(slices.Clone(opts.Folders))
	if memory.Custom == nil {
		memory.Custom = map[string]spec.Values{}
	}
	m := machine{os.DirFS("/")}
	return &Collector{opts: opts, probes: m.probes(), updates: m.updateStamp, timeout: programTimeout, memory: memory, faults: map[string]spec.Errors{}}
}

// Memory returns what to give New next time. It is good until the collector is next used.
func (c *Collector) Memory() Memory { return c.memory }

// Collect reads every probe and source, and returns the facts.
func (c *Collector) Collect(ctx context.Context) spec.Values {
	c.adopt(c.scan())
	c.seen = c.updates()
	readings := make([]reading, len(c.sources))
	var readers sync.WaitGroup
	for i, s := range c.sources {
		readers.Go(func() { readings[i] = c.read(ctx, s) })
	}
	c.memory.BuiltIn = collect(ctx, c.probes, c.memory.BuiltIn)
	readers.Wait()
	for _, r := range readings {
		c.accept(r)
	}
	return c.facts()
}

// Follow carries on from Collect until ctx ends, and calls tell whenever the facts
// may have changed. Each source is read by itself, so a slow one holds up no other.
func (c *Collector) Follow(ctx context.Context, tell func(spec.Values)) {
	var readers sync.WaitGroup
	defer readers.Wait()
	readings := make(chan reading)
	// A source is read by one goroutine at a time, and stays due meanwhile.
	due, busy := map[string]bool{}, map[string]bool{}
	// Telling waits a moment, so that a renamed file's facts do not go and come back.
	var told <-chan time.Time
	scan, refresh := time.NewTicker(scanInterval), time.NewTicker(refreshInterval)
	defer scan.Stop()
	defer refresh.Stop()
	for {
		changed := true
		select {
		case <-ctx.Done():
			return
		case <-told:
			told, changed = nil, false
			tell(c.facts())
		case <-refresh.C:
			c.memory.BuiltIn = collect(ctx, c.probes, c.memory.BuiltIn)
			for _, s := range c.sources {
				due[s.path] = true
			}
		case <-scan.C:
			found := c.settledScan()
			for _, s := range found {
				if !slices.Contains(c.sources, s) {
					due[s.path] = true
				}
			}
			if changed = !slices.Equal(found, c.sources); changed {
				c.adopt(found)
			}
			if stamp := c.updates(); stamp != c.seen {
				c.seen, c.memory.BuiltIn, changed = stamp, collect(ctx, c.probes, c.memory.BuiltIn), true
			}
		case r := <-readings:
			delete(busy, r.path)
			if slices.Contains(c.sources, r.source) {
				c.accept(r)
			}
		}
		for _, s := range c.sources {
			if due[s.path] && !busy[s.path] {
				delete(due, s.path)
				busy[s.path] = true
				readers.Go(func() {
					select {
					case readings <- c.read(ctx, s):
					case <-ctx.Done():
					}
				})
			}
		}
		if changed && told == nil {
			told = time.After(settleTime)
		}
	}
}

// settledScan gives a change a moment to end, so that a file is not caught half-written or in mid-rename.
func (c *Collector) settledScan() []source {
	found, last := c.scan(), c.sources
	for waited := time.Duration(0); waited < scanInterval && !slices.Equal(found, last); waited += settleTime {
		time.Sleep(settleTime)
		found, last = c.scan(), found
	}
	return found
}

// adopt forgets the sources that are not among these.
func (c *Collector) adopt(sources []source) {
	c.sources = sources
	gone := func(path string) bool {
		return !slices.ContainsFunc(sources, func(s source) bool { return s.path == path })
	}
	maps.DeleteFunc(c.memory.Custom, func(path string, _ spec.Values) bool { return gone(path) })
	maps.DeleteFunc(c.faults, func(path string, _ spec.Errors) bool { return gone(path) })
}

// remembered returns the paths in a folder that have values.
func (c *Collector) remembered(folder string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.memory.Custom)), func(path string) bool { return filepath.Dir(path) != folder })
}

func (c *Collector) accept(r reading) {
	c.faults[r.path] = r.faults
	if r.values == nil {
		return
	}
	total := size(spec.ObjectValue(r.values))
	for path, values := range c.memory.Custom {
		if path != r.path {
			total += size(spec.ObjectValue(values))
		}
	}
	if total > maxCustom {
		c.faults[r.path] = spec.Errors{{File: r.path, Message: fmt.Sprintf("with it, the custom facts would take more than %d KiB", maxCustom>>10)}}
		return
	}
	c.memory.Custom[r.path] = r.values
}

func (c *Collector) facts() spec.Values {
	all := spec.Values{}
	var faults []spec.Value
	for _, s := range c.sources {
		maps.Copy(all, c.memory.Custom[s.path])
		for _, fault := range c.faults[s.path] {
			faults = append(faults, spec.StringValue(clean(fmt.Sprintf("%.*s", maxError, fault.Error()))))
		}
	}
	if more := len(faults) - maxErrors; more > 0 {
		faults = append(faults[:maxErrors], spec.StringValue(fmt.Sprintf("and %d more", more)))
	}
	if len(faults) > 0 {
		all[Errors] = spec.ListValue(faults...)
	}
	maps.Copy(all, fit(maps.Clone(c.memory.BuiltIn), protocol.MaxFacts-size(spec.ObjectValue(all))))
	return all
}

// ErrorsIn returns the lines of the fact Errors.
func ErrorsIn(facts spec.Values) []string {
	lines := []string{}
	for _, item := range facts[Errors].Items() {
		lines = append(lines, item.Text())
	}
	return lines
}
