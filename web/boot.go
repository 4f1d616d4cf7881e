package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/netutil"

	"drover/handlers/boot"
	"drover/handlers/cli"
)

const (
	maxBootConnections = 8192
	tftpPort           = 69
)

// bootPorts are those for machines that boot from the network. Any of them may be missing.
type bootPorts struct {
	http     net.Listener
	tftp     net.PacketConn
	proxy    *boot.Proxy
	programs *boot.Programs
	// url is empty unless a flag gives it.
	url string
}

func (b *bootPorts) open(opts cli.ServerOptions) (err error) {
	tftp, link := strings.TrimSpace(opts.TFTPListen), strings.TrimSpace(opts.ProxyDHCP)
	b.url, b.programs = strings.TrimRight(strings.TrimSpace(opts.BootURL), "/"), boot.NewPrograms(opts.IPXEDir, opts.Log)
	switch off := strings.TrimSpace(opts.BootListen) == ""; {
	case off && b.url+tftp+link != "":
		return errors.New("--boot-url, --tftp-listen and --proxy-dhcp need --boot-listen")
	case off:
		return nil
	case b.url != "" && !boot.ValidURL(b.url):
		return fmt.Errorf("--boot-url is a scheme, a host and perhaps a port, as in http://192.0.2.10:8026, in at most %d characters", boot.MaxURL)
	}
	if b.http, err = net.Listen("tcp", listenAddress(opts.BootListen)); err != nil {
		return fmt.Errorf("%w; choose another address with --boot-listen", err)
	}
	if link != "" {
		own := b.http.Addr().(*net.TCPAddr).IP
		if b.proxy, err = boot.ListenProxy(link, own); err != nil {
			return fmt.Errorf("--proxy-dhcp %s: %w", link, err)
		}
		if b.url == "" && own.IsLoopback() && !b.proxy.Address.IsLoopback() {
			return fmt.Errorf("machines on %s cannot reach --boot-listen on loopback; listen on %s", link, b.proxy.Address)
		}
		// The proxy sends firmware there.
		tftp = cmp.Or(tftp, net.JoinHostPort(b.proxy.Address.String(), strconv.Itoa(tftpPort)))
	}
	if tftp == "" {
		return nil
	}
	if err := b.programs.Check(); err != nil {
		return fmt.Errorf("TFTP has no iPXE to serve: %w; install the package ipxe, or name a folder with --ipxe-dir", err)
	}
	if b.tftp, err = net.ListenPacket("udp4", listenAddress(tftp)); err != nil {
		return fmt.Errorf("%w; choose another address with --tftp-listen", err)
	}
	if at := b.tftp.LocalAddr().(*net.UDPAddr); b.proxy != nil && (at.Port != tftpPort || !at.IP.IsUnspecified() && !at.IP.Equal(b.proxy.Address)) {
		return fmt.Errorf("--proxy-dhcp sends machines to %s:%d, where --tftp-listen is not; leave that flag out", b.proxy.Address, tftpPort)
	}
	return nil
}

func (b *bootPorts) close() {
	if b.http != nil {
		_ = b.http.Close()
	}
	if b.tftp != nil {
		_ = b.tftp.Close()
	}
	if b.proxy != nil {
		b.proxy.Close()
	}
}

// locate is a boot.Locator.
func (b *bootPorts) locate(local net.IP) string {
	at := *b.http.Addr().(*net.TCPAddr)
	if at.IP.IsUnspecified() && local != nil {
		at.IP = local
	}
	return cmp.Or(b.url, "http://"+at.String())
}

// strands reports whether other machines can boot from one URL, and then cannot join at the other.
func strands(bootURL, joinURL string) bool {
	local := func(text string) bool {
		u, err := url.Parse(text)
		return err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
	}
	return !local(bootURL) && local(joinURL)
}

// loops returns what serves each open port.
func (b *bootPorts) loops(deps boot.Deps) (loops []func(context.Context) error) {
	if b.http == nil {
		return nil
	}
	deps.URL, deps.Programs = b.url, b.programs
	loops = append(loops, func(ctx context.Context) error {
		server := &http.Server{
			Handler: boot.New(deps), BaseContext: func(net.Listener) context.Context { return ctx },
			ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 30 * time.Second, MaxHeaderBytes: 64 << 10,
			ErrorLog: slog.NewLogLogger(deps.Log.Handler(), slog.LevelError),
		}
		// Machines ask again, so nothing is waited for.
		defer context.AfterFunc(ctx, func() { _ = server.Close() })()
		if err := server.Serve(netutil.LimitListener(b.http, maxBootConnections)); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	if b.tftp != nil {
		loops = append(loops, func(ctx context.Context) error { return boot.ServeTFTP(ctx, b.tftp, b.programs, b.locate) })
	}
	if b.proxy != nil {
		loops = append(loops, func(ctx context.Context) error { return b.proxy.Serve(ctx, b.locate(b.proxy.Address), deps.Log) })
	}
	return loops
}
