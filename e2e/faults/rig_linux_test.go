package faults

import (
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/fsnotify/fsnotify"
	"github.com/jackc/pgx/v5/pgxpool"

	"drover/models/protocol"
	"drover/services/database/postgres"
)

const (
	serverCount = 2
	// founders are the agents that are there from the start, and at which faults are aimed. Up to newcomers more enrol later.
	founders, newcomers = 3, 3
)

// rig is one installation: two servers, their database and some agents, with a relay on every connection.
type rig struct {
	t       *testing.T
	program string
	// logs outlives a run that fails.
	dir, logs string
	history   *history
	watcher   *fsnotify.Watcher

	databaseDisk *disk
	// db is the checker's own way to the database, which no relay breaks.
	db      *pgxpool.Pool
	servers [serverCount]*server
	token   string

	mu     sync.Mutex
	agents []*agent
}

type server struct {
	*daemon
	address, data string
	// link is its way to the database.
	link *relay
}

type agent struct {
	*daemon
	name string
	// disk holds its data folder and its managed files.
	disk *disk
	link *relay
	tap  *wiretap
}

func (a *agent) data() string { return filepath.Join(a.disk.path, "agent") }

func startRig(t *testing.T, program string) *rig {
	r := &rig{t: t, program: program, dir: t.TempDir()}
	r.openHistory()
	r.watchFiles()
	socket := r.startDatabase()
	for i := range r.servers {
		r.servers[i] = r.startServer(i, socket)
	}
	r.token = r.firstServers("admin.token")
	return r
}

func (r *rig) openHistory() {
	var err error
	r.logs, err = os.MkdirTemp("", "drover-faults-logs-")
	must(r.t, err)
	file, err := os.Create(filepath.Join(r.logs, "history.log"))
	must(r.t, err)
	r.history = &history{Logger: log.New(file, "", log.Lmicroseconds|log.LUTC), proofs: map[string]proof{}, violations: map[kind][]string{}}
	r.t.Cleanup(func() {
		if _ = file.Close(); r.t.Failed() {
			r.t.Logf("the history and every process's log are in %s", r.logs)
		} else {
			must(r.t, os.RemoveAll(r.logs))
		}
	})
}

// startDatabase runs PostgreSQL as a server runs its private one, and returns its socket.
func (r *rig) startDatabase() string {
	var err error
	r.databaseDisk, err = mountDisk(r.t, filepath.Join(r.dir, "database"), 160)
	must(r.t, err)
	database, err := postgres.Start(r.t.Context(), postgres.Options{Dir: r.databaseDisk.path, Log: slog.New(slog.NewTextHandler(r.history.Writer(), nil))})
	must(r.t, err)
	r.t.Cleanup(func() {
		database.Stop()
		text, _ := os.ReadFile(filepath.Join(r.databaseDisk.path, "postgres.log")) // it is only for people
		must(r.t, os.WriteFile(filepath.Join(r.logs, "postgres.log"), text, 0o600))
	})
	r.db, err = pgxpool.New(r.t.Context(), database.URL("postgres"))
	must(r.t, err)
	r.t.Cleanup(r.db.Close)
	if fsync, err := r.column("SHOW fsync"); err != nil || fsync[0] != "on" {
		r.t.Fatalf("fsync is %v: %v", fsync, err)
	}
	address, err := url.Parse(database.URL("postgres"))
	must(r.t, err)
	return filepath.Join(address.Query().Get("host"), ".s.PGSQL.5432")
}

// hosts gives each server a loopback address of its own, so that nothing takes its port while it is dead.
var hosts atomic.Uint32

func freeAddress(t *testing.T) string {
	host := hosts.Add(1)
	listener, err := net.Listen("tcp", fmt.Sprintf("127.66.%d.%d:0", host/250, host%250+1))
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().String()
}

func (r *rig) startServer(i int, socket string) *server {
	name := fmt.Sprint("server-", i+1)
	s := &server{address: freeAddress(r.t), data: filepath.Join(r.dir, name)}
	var err error
	s.link, err = startRelay(r.t, func() (net.Conn, error) { return net.Dial("unix", socket) }, noTap)
	must(r.t, err)
	args := []string{"serve", "--data", s.data, "--listen", s.address, "--database-url", "postgres://drover@" + s.link.address + "/postgres?sslmode=disable"}
	if i == 0 {
		args = append(args, "--sandbox")
	} else {
		must(r.t, errors.Join(os.Mkdir(s.data, 0o700), os.WriteFile(filepath.Join(s.data, "master.key"), []byte(r.firstServers("master.key")), 0o600)))
	}
	s.daemon = r.startDaemon(name, "Drover is serving", args...)
	must(r.t, await(s.ready))
	return s
}

func (r *rig) firstServers(file string) string {
	text, err := os.ReadFile(filepath.Join(r.servers[0].data, file))
	must(r.t, err)
	return strings.TrimSpace(string(text))
}

func (s *server) ready() error {
	resp, err := client.Get("http://" + s.address + "/readyz")
	if err != nil {
		return err
	}
	if _ = resp.Body.Close(); resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s is not ready", filepath.Base(s.data))
	}
	return nil
}

// startAgent joins one more, whose relay takes the servers in turn as a proxy would. It has no --root, so that it can run
// commands; the workload manages nothing but paths on the agent's own disk.
func (r *rig) startAgent(joinToken string) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	turn := len(r.agents)
	a := &agent{name: fmt.Sprint("agent-", turn+1)}
	a.tap = &wiretap{name: a.name, history: r.history, sent: map[int64]protocol.Report{}}
	if a.disk, err = mountDisk(r.t, r.machine(a.name), 4); err != nil {
		return err
	}
	if err := errors.Join(os.Mkdir(r.managed(a.name, ""), 0o755), r.watcher.Add(r.managed(a.name, ""))); err != nil {
		return err
	}
	a.link, err = startRelay(r.t, func() (conn net.Conn, err error) {
		for range r.servers {
			turn++
			if conn, err = net.Dial("tcp", r.servers[turn%serverCount].address); err == nil {
				break
			}
		}
		return conn, err
	}, a.tap.listen)
	if err != nil {
		return err
	}
	a.daemon = r.startDaemon(a.name, "agent started", "agent", "--server", "http://"+a.link.address, "--join-token", joinToken, "--name", a.name, "--data", a.data())
	r.agents = append(r.agents, a)
	return nil
}

func (r *rig) fleet() []*agent {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.agents)
}

func (r *rig) machine(node string) string { return filepath.Join(r.dir, "machines", node) }

func (r *rig) managed(node, file string) string { return filepath.Join(r.machine(node), "etc", file) }
