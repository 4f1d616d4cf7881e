package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// Address is where a database is, both for this process and for PostgreSQL's client programs.
type Address struct {
	// URL is for this process.
	URL string
	// folder is set for a private database.
	folder *folder
}

// Address returns that of the server's own database.
func (s *Server) Address() Address { return Address{s.URL("postgres"), s.folder} }

// Exists reports whether dir holds a database.
func Exists(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, dataFolder))
	return err == nil
}

// Attach returns the address of the database that another process runs in dir, and what lets go of it.
func Attach(dir string) (Address, func(), error) {
	opened, err := os.Open(dir)
	if err != nil {
		return Address{}, nil, err
	}
	f := &folder{path: dir, dir: opened}
	return Address{socketURL(f.ownPath(), "postgres"), f}, func() { _ = opened.Close() }, nil
}

// Client is one of PostgreSQL's client programs.
type Client struct {
	path string
	// Major is its version.
	Major int
}

// FindClient returns the oldest program of a name whose version is at least major.
// What an older one writes, more servers can load.
func FindClient(name string, major int) (best Client, err error) {
	dirs := candidates()
	// A machine with an outside database may have the clients alone.
	if path, err := exec.LookPath(name); err == nil && os.Getenv(programsVariable) == "" {
		dirs = append(dirs, filepath.Dir(path))
	}
	for _, dir := range dirs {
		c := Client{path: filepath.Join(dir, name)}
		line, _ := exec.Command(c.path, "--version").Output() // one that does not run has no version
		if match := versionLine.FindSubmatch(line); match != nil {
			c.Major, _ = strconv.Atoi(string(match[1]))
		}
		if c.Major == major {
			return c, nil
		} else if c.Major > major && (best.Major == 0 || c.Major < best.Major) {
			best = c
		}
	}
	if best.Major == 0 {
		return best, fmt.Errorf("%s of PostgreSQL %d or later was not found: install it (`apt install postgresql-client`), or name its folder in %s", name, major, programsVariable)
	}
	return best, nil
}

// Beside returns another program of the same installation.
func (c Client) Beside(name string) Client {
	return Client{filepath.Join(filepath.Dir(c.path), name), c.Major}
}

// Command returns the program with some arguments.
func (c Client) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.path, args...)
	cmd.Stderr = &bytes.Buffer{}
	return cmd
}

// Failure returns how a Command ended, with what it said.
func Failure(cmd *exec.Cmd, err error) error {
	if err == nil {
		return nil
	}
	said := strings.TrimSpace(cmd.Stderr.(*bytes.Buffer).String())
	return errors.New(strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", filepath.Base(cmd.Path), err, said), ": "))
}

// Connect is Command for a program that talks to a database. No password goes into its arguments.
func (c Client) Connect(ctx context.Context, to Address, args ...string) (*exec.Cmd, error) {
	cmd := c.Command(ctx, append(args, "--no-password")...)
	if to.folder != nil {
		cmd.ExtraFiles, to.URL = []*os.File{to.folder.dir}, socketURL(to.folder.childPath(""), "postgres")
	}
	config, err := pgconn.ParseConfig(to.URL)
	if err != nil {
		return nil, errors.New("the database URL is not of the form postgres://user:password@host/database")
	}
	cmd.Args = append(cmd.Args, "--dbname="+forClients(to.URL, config))
	cmd.Env = os.Environ()
	if config.Password != "" {
		cmd.Env = append(cmd.Env, "PGPASSWORD="+config.Password)
	}
	if path := config.RuntimeParams["search_path"]; path != "" {
		cmd.Env = append(cmd.Env, "PGOPTIONS=-c search_path="+strings.ReplaceAll(path, " ", `\ `))
	}
	return cmd, nil
}

var setting = regexp.MustCompile(`(\w+)\s*=\s*('(\\.|[^'\\])*'|(\\.|[^\s\\])*)`)

// forClients takes the password out of an address, and the settings that only Drover's own driver knows.
func forClients(address string, config *pgconn.Config) string {
	dropped := func(key string) bool {
		_, own := config.RuntimeParams[key]
		return key == "password" || own && key != "options"
	}
	if !strings.HasPrefix(address, "postgres://") && !strings.HasPrefix(address, "postgresql://") {
		return setting.ReplaceAllStringFunc(address, func(pair string) string {
			if dropped(setting.FindStringSubmatch(pair)[1]) {
				return ""
			}
			return pair
		})
	}
	u, err := url.Parse(address)
	if err != nil {
		return "" // the driver has parsed it
	}
	if u.User != nil {
		u.User = url.User(u.User.Username())
	}
	// The rest stays as it was spelled: here a plus is no space.
	params := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		key, _ = url.PathUnescape(key) // the driver has parsed it
		return dropped(key)
	})
	u.RawQuery, u.Path = strings.Join(params, "&"), "/"+strings.TrimPrefix(u.Path, "/")
	return u.String()
}
