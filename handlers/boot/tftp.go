package boot

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"time"

	"github.com/pin/tftp/v3"
)

// bootstrapFile is the bootstrap script's name by TFTP.
const bootstrapFile = "drover.ipxe"

// maxTransfers bounds the memory that requests, whose senders may be forged, can hold.
const maxTransfers = 256

// Locator returns the boot listener's URL for a machine that has reached one of the server's addresses.
type Locator func(local net.IP) string

// ServeTFTP offers the programs and the bootstrap script, and takes no file, until ctx ends.
func ServeTFTP(ctx context.Context, conn net.PacketConn, programs *Programs, locate Locator) error {
	transfers := make(chan struct{}, maxTransfers)
	server := tftp.NewServer(func(name string, to io.ReaderFrom) (err error) {
		select {
		case transfers <- struct{}{}:
			defer func() { <-transfers }()
		default:
			return errors.New("too many transfers; try again")
		}
		var content []byte
		if name = strings.TrimPrefix(name, "/"); name == bootstrapFile {
			content = []byte(bootstrapScript(locate(to.(tftp.RequestPacketInfo).LocalIP())))
		} else if content, err = programs.read(name); err != nil {
			return errors.New("there is no such file")
		}
		_, err = to.ReadFrom(bytes.NewReader(content))
		return err
	}, nil)
	server.SetTimeout(2 * time.Second)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(conn) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		// Shutdown waits for transfers, and one whose machine has gone must not hold the server's stop up.
		go server.Shutdown()
		return nil
	}
}
