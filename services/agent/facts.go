package agent

import (
	"cmp"
	"log/slog"
	"path/filepath"
	"slices"

	"drover/models/spec"
	"drover/services/agent/durable"
	"drover/services/agent/facts"
)

// openCollector returns a collector that carries on from what the data folder holds.
func openCollector(cfg Config, id identity) (*facts.Collector, error) {
	own, err := filepath.Abs(OwnFacts(cfg.DataDir))
	if err != nil {
		return nil, err
	}
	system := cmp.Or(id.FactsDir, filepath.Join(id.Root, facts.SystemFolder))
	opts := facts.Options{Folders: []string{filepath.Join(cfg.Image, system), own}, Root: id.Root}
	switch {
	case id.Observe:
		opts.NoPrograms = "the agent only observes"
	case cfg.Image != "":
		opts.NoPrograms = "the image has not started yet"
	}
	return facts.New(opts, loadFacts(cfg.DataDir)), nil
}

func loadFacts(dir string) (memory facts.Memory) {
	_ = durable.ReadJSON(filepath.Join(dir, factsFile), &memory) // without it, there is nothing to fall back on
	return memory
}

func storeFacts(dir string, memory facts.Memory, log *slog.Logger) {
	if memory.Equal(loadFacts(dir)) {
		return
	}
	if err := durable.WriteJSON(filepath.Join(dir, factsFile), memory); err != nil {
		log.Warn("cannot store the facts", "error", err)
	}
}

// setFacts passes facts on to the engine and the link, if they have changed.
func (a *agent) setFacts(current spec.Values, memory facts.Memory) {
	// The same facts may now come from another file, as after a rename.
	storeFacts(a.dir, memory, a.log)
	var previous spec.Values
	if stored := a.facts.Load(); stored != nil {
		previous = *stored
	}
	if current.Equal(previous) {
		return
	}
	faults, known := facts.ErrorsIn(current), facts.ErrorsIn(previous)
	for _, fault := range faults {
		if !slices.Contains(known, fault) {
			a.log.Warn("a source of custom facts failed", "error", fault)
		}
	}
	a.board.update(func(s *Status) { s.FactErrors = faults })
	a.facts.Store(&current)
	a.inputs.raise()
	a.outputs.raise()
}
