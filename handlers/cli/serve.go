package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"drover/handlers/caller"
	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/sso"
	"drover/services/supervisors"
)

// Files that a server leaves in its data folder for client commands and people.
const (
	URLFile        = "server.url"
	AdminTokenFile = "admin.token"
	JoinTokenFile  = "join.token"
)

const defaultListen = "127.0.0.1:8420"

// ServerOptions are the flags of serve and demo.
type ServerOptions struct {
	DataDir         string
	Listen          string
	AdvertiseURL    string
	DatabaseURL     string
	TLSCert, TLSKey string
	OIDC            sso.Config
	TrustedProxies  caller.Proxies
	// ImagesDir holds the images, if that is not to be in DataDir.
	ImagesDir string
	// Sandbox offers the profile type whose machines are folders on the server.
	Sandbox bool
	// SupervisorTimeout is how long a supervisor may stay PENDING, or unheard. Zero is the default.
	SupervisorTimeout time.Duration
	// BootListen, TFTPListen and ProxyDHCP, which names an interface, are off when empty.
	BootListen, TFTPListen, ProxyDHCP string
	BootURL, IPXEDir                  string
	// BootDomain names the domain that takes machines which nobody has declared.
	BootDomain string
	// MaxAgents is how many may be connected. Zero is as many as the limit on open files allows.
	MaxAgents int
	// RequestRate is how many requests a second one caller may make. Zero is any number.
	RequestRate int
	// ProfileListen is where Go's profiles are served, if anywhere.
	ProfileListen string
	// Retention is how long events and reports are kept.
	Retention time.Duration
	// Out takes what is meant for the person who started the server.
	Out io.Writer
	Log *slog.Logger
}

// Servers are the entry points that main hands in, since they lie above this package.
type Servers struct {
	Serve, Demo     func(context.Context, ServerOptions) error
	Backup, Restore func(context.Context, BackupOptions) error
	RotateKey       func(context.Context, KeyOptions) error
}

// defaultServerData is the data folder of a server that is given none.
func defaultServerData() string {
	// The package's account has that folder for its home.
	const system = "/var/lib/drover"
	if os.Geteuid() == 0 || os.Getenv("HOME") == system {
		return system
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, "drover")
	}
	return filepath.Join(os.Getenv("HOME"), ".local", "share", "drover")
}

const defaultRetention = 90 * 24 * time.Hour

func newServeCommand(serve func(context.Context, ServerOptions) error) *cobra.Command {
	var opts ServerOptions
	var proxies []string
	retention, supervisorTimeout := spec.Duration(defaultRetention), spec.Duration(supervisors.DefaultTimeout)
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: "Runs the console, the API and the agents' endpoint on one port, after migrating the database.\n\n" +
			"Without --database-url it runs a private PostgreSQL in the data folder. The first start prints a\n" +
			"sign-in link and writes admin.token and join.token there. A loopback address is served as plain\n" +
			"HTTP and any other as TLS, from --tls-cert and --tls-key or else from Drover's own authority.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if opts.TrustedProxies, err = caller.ParseProxies(proxies); err != nil {
				return fmt.Errorf("--trusted-proxy: %w", err)
			}
			if opts.Retention = time.Duration(retention); opts.Retention < 24*time.Hour {
				return errors.New("--retention must be at least 1 day")
			}
			if opts.SupervisorTimeout = time.Duration(supervisorTimeout); opts.SupervisorTimeout < time.Second {
				return errors.New("--supervisor-timeout must be at least 1 second")
			}
			if opts.RequestRate < 0 || opts.RequestRate > 1e6 {
				return errors.New("--request-rate must be from 0, for no limit, to 1000000")
			}
			if opts.MaxAgents < 0 {
				return errors.New("--max-agents cannot be negative")
			}
			opts.Out, opts.Log = cmd.OutOrStdout(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			return serve(cmd.Context(), opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.DataDir, "data", defaultServerData(), "the `folder` for the master key, the first tokens and the private database")
	flags.StringVar(&opts.ImagesDir, "images", "", "the `folder` for images, which servers of one database must share (default: images in the data folder)")
	flags.StringVar(&opts.Listen, "listen", defaultListen, "the `address` to listen on")
	flags.StringVar(&opts.AdvertiseURL, "advertise-url", "", "the `URL` at which people and agents reach this server (default: from --listen)")
	flags.StringVar(&opts.DatabaseURL, "database-url", "", "the `URL` of a PostgreSQL to use instead of a private one")
	flags.StringVar(&opts.TLSCert, "tls-cert", "", "a PEM `file` with the certificate chain")
	flags.StringVar(&opts.TLSKey, "tls-key", "", "a PEM `file` with the certificate's key")
	flags.StringArrayVar(&proxies, "trusted-proxy", nil, "the `addresses` or networks of proxies whose X-Forwarded-For is believed (default: none)")
	flags.StringVar(&opts.OIDC.Issuer, "oidc-issuer", "", "the `URL` of an OpenID Connect provider at which people sign in (default: none)")
	flags.StringVar(&opts.OIDC.ClientID, "oidc-client-id", "", "the `id` that the provider knows Drover by")
	flags.StringVar(&opts.OIDC.SecretFile, "oidc-client-secret-file", "", "a `file` with the client's secret (default: a public client)")
	flags.StringVar(&opts.OIDC.Name, "oidc-name", "", "the `name` of the provider on the sign-in page (default: its host)")
	flags.StringSliceVar(&opts.OIDC.Scopes, "oidc-scopes", nil, "the `scopes` to ask for beside openid (default: profile, email and, if offered, groups)")
	flags.StringVar(&opts.OIDC.GroupsClaim, "oidc-groups-claim", "groups", "the `claim` that lists a user's groups")
	cmd.MarkFlagsRequiredTogether("oidc-issuer", "oidc-client-id")
	flags.BoolVar(&opts.Sandbox, "sandbox", false, "offer drover.sandbox-1.0, whose nodes are agents in folders on this server; whoever edits templates can then run code here, as the server's user")
	flags.StringVar(&opts.BootListen, "boot-listen", "", "the `address` at which machines boot from the network, by plain HTTP, such as :8026 (default: off)")
	flags.StringVar(&opts.BootURL, "boot-url", "", "the `URL` at which machines reach --boot-listen (default: the one that each machine asked for)")
	flags.StringVar(&opts.BootDomain, "boot-domain", models.DefaultDomain, "the `domain` that takes machines which nobody has declared")
	flags.StringVar(&opts.TFTPListen, "tftp-listen", "", "the `address` at which firmware fetches iPXE by TFTP, such as :69 (default: off, or as --proxy-dhcp needs)")
	flags.StringVar(&opts.ProxyDHCP, "proxy-dhcp", "", "the network `interface` on which to tell machines what to boot, beside the site's DHCP server (default: off)")
	flags.StringVar(&opts.IPXEDir, "ipxe-dir", "/usr/lib/ipxe", "the `folder` with undionly.kpxe and snponly.efi")
	flags.TextVar(&supervisorTimeout, "supervisor-timeout", supervisorTimeout, "the `time` after which a supervisor that is still PENDING, or unheard, is DISCONNECTED")
	flags.IntVar(&opts.MaxAgents, "max-agents", 0, "the `number` of agents that this server takes (default: its limit on open files, less 1,000)")
	flags.IntVar(&opts.RequestRate, "request-rate", auth.DefaultRate, "the `number` of requests a second for each credential, and for each address without one; 0 is no limit")
	flags.StringVar(&opts.ProfileListen, "profile-listen", "", "a loopback `address` at which to serve Go's CPU and memory profiles (default: off)")
	flags.TextVar(&retention, "retention", retention, "the `time` for which events, reports and actions are kept")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func newDemoCommand(demo func(context.Context, ServerOptions) error) *cobra.Command {
	opts := ServerOptions{Retention: defaultRetention, RequestRate: auth.DefaultRate, Sandbox: true}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run a server with a dozen agents and an example fleet",
		Long:  "Runs a server and a dozen real agents, each confined to a folder of its own.\nIt changes nothing outside the data folder.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// The console is the demo's log.
			opts.Out, opts.Log = cmd.OutOrStdout(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelError}))
			return demo(cmd.Context(), opts)
		},
	}
	cmd.Flags().StringVar(&opts.DataDir, "data", "", "the `folder` to keep everything in (default: a temporary one, removed at the end)")
	cmd.Flags().StringVar(&opts.Listen, "listen", defaultListen, "the `address` to listen on")
	return cmd
}
