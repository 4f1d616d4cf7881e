package discovery

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"drover/models/protocol"
	"drover/services/agent/discovery/disk"
)

// Carry carries out an order and reports how it ended. Its error is only that of the report.
func (m *Machine) Carry(ctx context.Context, order protocol.Order) error {
	m.Log.Printf("order %q for the disks %q", order.Kind, order.Disks)
	var end protocol.End
	if err := m.attempt(ctx, order); err != nil {
		end.Fault = err.Error()
		m.Log.Printf("the order failed: %q", end.Fault)
	} else {
		m.Log.Print("the order is done")
	}
	return m.insist(ctx, callback(order, protocol.CallEnd), end, nil)
}

func callback(order protocol.Order, call string) string {
	return protocol.PathCallback + url.PathEscape(order.Ticket) + "/" + call
}

// guard says why an order must not touch these disks, if it must not.
func guard(order protocol.Order, disks []protocol.Disk) error {
	switch {
	case !slices.Contains([]protocol.OrderKind{protocol.OrderImage, protocol.OrderInstaller, protocol.OrderErase}, order.Kind):
		return fmt.Errorf("discovery knows no order of the kind %q", order.Kind)
	case len(order.Disks) == 0, order.Kind == protocol.OrderImage && len(order.Disks) > 1:
		return fmt.Errorf("the order names %d disks", len(order.Disks))
	}
	used := slices.IndexFunc(disks, func(d protocol.Disk) bool { return !d.Blank() })
	for _, id := range order.Disks {
		if !slices.ContainsFunc(disks, func(d protocol.Disk) bool { return d.ID == id }) {
			return fmt.Errorf("the disk %s is not there", id)
		}
		if used >= 0 && !slices.Contains(order.Granted, id) {
			return fmt.Errorf("the disk %s is not blank (%s), and nobody has allowed %s to be overwritten", disks[used].ID, contents(disks[used]), id)
		}
	}
	return nil
}

func (m *Machine) attempt(ctx context.Context, order protocol.Order) error {
	drives, err := m.Hardware.Drives()
	if err != nil {
		return err
	}
	disks := examine(drives)
	if err := guard(order, disks); err != nil {
		return err
	}
	var seed protocol.Seed
	var answer any
	if order.Kind == protocol.OrderImage {
		answer = &seed
	}
	if err := m.insist(ctx, callback(order, protocol.CallBegin), protocol.Begin{Disks: disks}, answer); err != nil {
		return err
	}
	if order.Kind == protocol.OrderInstaller {
		return nil
	}

	var targets []disk.Disk
	var total int64
	for _, d := range drives {
		if slices.Contains(order.Disks, d.ID) {
			target, f, err := d.open(os.O_RDWR)
			if err != nil {
				return fmt.Errorf("the disk %s: %w", d.ID, err)
			}
			defer f.Close()
			targets, total = append(targets, target), total+d.Bytes
		}
	}
	// Leave may have been long in coming. The devices are open by now, so a name cannot pass to another disk after this.
	if now, err := m.Hardware.Drives(); err != nil || !slices.Equal(now, drives) {
		return errors.Join(errors.New("the machine's disks changed as the order began"), err)
	}
	if order.Kind == protocol.OrderImage {
		total = order.Bytes
	}

	var done atomic.Int64
	var reporter sync.WaitGroup
	ctx, stop := context.WithCancelCause(ctx)
	defer reporter.Wait()
	defer stop(nil)
	reporter.Go(func() { stop(m.report(ctx, order, &done, total)) })
	if order.Kind == protocol.OrderImage {
		return m.install(ctx, order, targets[0], seed, &done)
	}
	failures := make([]error, len(targets))
	var erasers sync.WaitGroup
	for i, target := range targets {
		erasers.Go(func() { failures[i] = target.Erase(ctx, func(n int64) { done.Add(n) }) })
	}
	erasers.Wait()
	return errors.Join(failures...)
}

// report posts progress until ctx ends or the server refuses it. A server that is away stops nothing.
func (m *Machine) report(ctx context.Context, order protocol.Order, done *atomic.Int64, total int64) error {
	lines := []string{fmt.Sprintf("Writing to %q.", order.Disks)}
	for {
		err := m.call(ctx, callback(order, protocol.CallProgress), protocol.Progress{Done: done.Load(), Total: total, Lines: lines}, nil)
		if refused(err) {
			return err
		}
		if err == nil {
			lines = nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(min(time.Second, m.Interval)):
		}
	}
}
