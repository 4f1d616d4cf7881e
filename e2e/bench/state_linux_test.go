package bench

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"
)

const (
	rounds = 11
	// drifts is enough for a 99th percentile that is not simply the slowest.
	drifts   = 200
	idleSpan = time.Minute
)

// reportRatio gives the cost of a over that of b, and the times themselves for the record.
func reportRatio(b *testing.B, name string, over, under cost) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(over.wall)/float64(under.wall), name)
	b.ReportMetric(float64(over.cpu)/float64(under.cpu), name+"-cpu")
	load, err := os.ReadFile("/proc/loadavg")
	check(b, err)
	b.Logf("%s: %s over %s, CPU %s over %s, at a load average of %s", name, ms(over.wall), ms(under.wall), ms(over.cpu), ms(under.cpu), strings.Fields(string(load))[0])
}

func ms(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }

// BenchmarkStateNoChange should give at least 5.
func BenchmarkStateNoChange(b *testing.B) {
	cf, drover := newCFEngine(b), newDrover(b, files)
	if read := drover.filesRead(); read != files {
		b.Fatalf("it read %d of %d files", read, files)
	}
	for b.Loop() {
		costs := medians(rounds, cf.run, drover.run)
		reportRatio(b, "cf/drover", costs[0], costs[1])
	}
}

// filesRead asks the kernel how many of the files one run reads.
func (m *manager) filesRead() int {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	check(m.tb, err)
	defer unix.Close(fd)
	for i := range m.count {
		_, err := unix.InotifyAddWatch(fd, filepath.Join(m.dir, fileName(i)), unix.IN_ACCESS)
		check(m.tb, err)
	}
	m.timed()
	read, event := map[uint32]bool{}, make([]byte, unix.SizeofInotifyEvent)
	for _, err := unix.Read(fd, event); err == nil; _, err = unix.Read(fd, event) {
		read[binary.NativeEndian.Uint32(event)] = true
	}
	return len(read)
}

// BenchmarkStateFirstApply should give at least 1.
func BenchmarkStateFirstApply(b *testing.B) {
	cf, drover := newCFEngine(b), newDrover(b, files)
	for b.Loop() {
		costs := medians(rounds, cf.first, drover.first)
		reportRatio(b, "cf/drover", costs[0], costs[1])
	}
}

// BenchmarkStateScale should give at most 12.
func BenchmarkStateScale(b *testing.B) {
	small, large := newDrover(b, files), newDrover(b, 10*files)
	for b.Loop() {
		costs := medians(rounds, large.run, small.run)
		reportRatio(b, "no-change-10k/1k", costs[0], costs[1])
		costs = medians(rounds/2, large.first, small.first)
		reportRatio(b, "first-10k/1k", costs[0], costs[1])
	}
}

// startWatching returns a real agent that keeps the files under dir, once its server has heard that it does.
func startWatching(b *testing.B) (agent *child, dir string) {
	work := b.TempDir()
	fleet := filepath.Join(work, "fleet.yaml")
	check(b, os.WriteFile(fleet, []byte("kind: StateTemplate\nname: files\nspec:\n"+fileStates("/files", files, "  ")+
		"---\nkind: StateConfiguration\nname: files\nspec: {template: files, mode: ApplyAndAutoCorrect, targets: {all: true}}\n"), 0o600))
	s := startServer(b, fleet)
	agent = launch(b, program("drover", []string{"DROVER_JOIN_TOKEN=" + s.joinToken},
		"agent", "--server", s.url, "--data", filepath.Join(work, "agent"), "--root", filepath.Join(work, "root")))
	reader := s.signIn()
	agent.await(b, "it complies", func() error { return reader.counts("nodes?compliance=Compliant", 1) })
	return agent, filepath.Join(work, "root", "files")
}

// cpu is exact, where /proc counts in steps of 10 ms.
func (c *child) cpu(tb testing.TB) time.Duration {
	var now unix.Timespec
	// This is how Linux names the CPU clock of another process.
	check(tb, unix.ClockGettime(int32(^c.cmd.Process.Pid<<3|2), &now))
	return time.Duration(now.Nano())
}

// BenchmarkStateIdleAgent should give a memory ratio below 1, and less than 0.1% of a core.
func BenchmarkStateIdleAgent(b *testing.B) {
	peak := newCFEngine(b).peak()
	agent, _ := startWatching(b)
	time.Sleep(idleSpan / 6) // for the work of starting to end
	for b.Loop() {
		began, before := time.Now(), agent.cpu(b)
		time.Sleep(idleSpan)
		used := agent.cpu(b) - before
		status, err := agent.status()
		check(b, err)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(status.RssAnon)/float64(peak), "private/cf-peak")
		b.ReportMetric(100*float64(used)/float64(time.Since(began)), "%core")
		b.Logf("private %.1f MB, and %.1f MB of the binary mapped, against a peak of %.1f MB; %s of CPU",
			float64(status.RssAnon)/1e6, float64(status.RssFile)/1e6, float64(peak)/1e6, ms(used))
	}
}

// BenchmarkStateRepair should give less than 0.25.
func BenchmarkStateRepair(b *testing.B) {
	cf := newCFEngine(b)
	agent, dir := startWatching(b)
	watcher, err := fsnotify.NewWatcher()
	check(b, err)
	defer watcher.Close()
	for i := range folders {
		check(b, watcher.Add(filepath.Dir(filepath.Join(dir, fileName(i)))))
	}
	for b.Loop() {
		var repairs, baseline []time.Duration
		before := agent.cpu(b)
		for n := range drifts {
			// Each drift finds the agent at rest, and each file drifts once: one that keeps drifting is repaired ever more slowly.
			time.Sleep(200 * time.Millisecond)
			repairs = append(repairs, timeRepair(b, watcher, dir, n*337%files))
			if n%(drifts/rounds) == 0 {
				time.Sleep(200 * time.Millisecond)
				baseline = append(baseline, cf.timed().wall)
			}
		}
		run := percentile(baseline, 50)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(percentile(repairs, 99))/float64(run), "p99/cf")
		b.Logf("median %s, p99 %s, slowest %s, against a run of %s; %s of CPU for each, with its report", ms(percentile(repairs, 50)),
			ms(percentile(repairs, 99)), ms(percentile(repairs, 100)), ms(run), ms((agent.cpu(b)-before)/drifts))
	}
}

// timeRepair runs from before a file is overwritten until the right text has been read from it again.
func timeRepair(b *testing.B, watcher *fsnotify.Watcher, dir string, i int) time.Duration {
	path, deadline := filepath.Join(dir, fileName(i)), time.After(patience)
	began := time.Now()
	check(b, os.WriteFile(path, []byte("drifted\n"), 0o644))
	for {
		select {
		case event := <-watcher.Events:
			if event.Name != path {
				continue
			}
			if text, _ := os.ReadFile(path); string(text) == fileText(i) {
				return time.Since(began)
			}
		case <-deadline:
			b.Fatalf("%s was not repaired", path)
		}
	}
}
