package bench

import (
	"net/http"
	"strings"
	"testing"

	"drover/e2e/bulk"
)

// cost returns the milliseconds of CPU that a dry run takes, with PostgreSQL's, and the megabytes that it allocates.
func (b *browser) cost(in bulk.Input, size, times int, refusal string) (cpu, memory float64) {
	const allocated = "go_memstats_alloc_bytes_total"
	body, path := in.Body(size), in.Path
	if !strings.HasSuffix(path, "/try") {
		path += "?dry_run=true"
	}
	memory, cpu = b.metric(allocated), b.usage(b.tb).cpu()
	for range times {
		answer, err := b.request(in.Method, path, body)
		if refusal == "" {
			check(b.tb, err)
		} else if err == nil || answer != nil && !strings.Contains(string(answer), refusal) {
			// A body that is refused unread may lose its answer to the reset.
			b.tb.Fatalf("%s: got %.300s, %v", in.Name, answer, err)
		}
	}
	return (b.usage(b.tb).cpu() - cpu) * 1000 / float64(times), (b.metric(allocated) - memory) / (1 << 20) / float64(times)
}

func BenchmarkLimits(b *testing.B) {
	admin := startServer(b, "testdata/fleet.yaml").signIn()
	admin.client.Transport.(*http.Transport).DisableKeepAlives = true
	b.Run("refusal", func(b *testing.B) {
		largest, _ := admin.cost(bulk.Inputs[0], bulk.Inputs[0].Most, 2, "")
		for _, in := range bulk.Inputs {
			cpu, _ := admin.cost(in, in.Over, 1, in.Refusal)
			figure{"refusing " + in.Name, "ms", cpu, largest}.atMost(b, 2)
		}
	})
	b.Run("growth", func(b *testing.B) {
		for _, in := range bulk.Inputs {
			if in.Grows {
				usualCPU, usualMemory := admin.cost(in, in.Most/10, 5, "")
				cpu, memory := admin.cost(in, in.Most, 3, "")
				figure{in.Name + " CPU", "ms", cpu, usualCPU}.atMost(b, 13)
				figure{in.Name + " memory", "MB", memory, usualMemory}.atMost(b, 13)
			}
		}
	})
}
