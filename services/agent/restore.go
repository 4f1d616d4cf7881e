package agent

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"

	"drover/models/protocol"
	"drover/services/agent/durable"
)

const voucherFile = "voucher"

// showVoucher adds the latest voucher to a request to connect. An agent that was deleted has no claim to make.
func (a *agent) showVoucher(header http.Header) http.Header {
	voucher, err := os.ReadFile(filepath.Join(a.dir, voucherFile))
	// A damaged one must not make the request itself invalid.
	if err == nil && !a.removed.Load() && voucherForm.Match(voucher) {
		header.Set(protocol.VoucherHeader, string(voucher))
	}
	return header
}

var voucherForm = regexp.MustCompile(`^[!-~]+$`)

func (a *agent) keepVoucher(voucher string) {
	if voucher != "" {
		if err := durable.Write(filepath.Join(a.dir, voucherFile), []byte(voucher), 0o600); err != nil {
			a.log.Warn("cannot store the server's voucher", "error", err)
		}
	}
}

// holding says what the cache holds, as far as that can be read.
func (a *agent) holding() *protocol.Holding {
	snapshot, _ := a.cache.Load() // the engine reports a damaged cache
	h := &protocol.Holding{Removed: a.removed.Load()}
	for _, section := range snapshot.Sections {
		body := snapshot.Content[section.Hash]
		switch section.Kind {
		case protocol.SectionNode:
			_ = json.Unmarshal(body, &h.Node)
		case protocol.SectionConfiguration:
			var c protocol.Configuration
			_ = json.Unmarshal(body, &c)
			h.Configurations = append(h.Configurations, protocol.HeldConfiguration{Name: section.Name, Revision: c.Revision, Hash: section.Hash})
		case protocol.SectionSupervision:
			var s protocol.Supervision
			_ = json.Unmarshal(body, &s)
			h.Supervision = section.Hash
			for _, instance := range s.Instances {
				h.Plugins = append(h.Plugins, instance.Plugin+" "+instance.Run.Version)
			}
		}
	}
	return h
}
