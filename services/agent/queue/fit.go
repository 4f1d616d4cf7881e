package queue

import (
	"encoding/json"
	"slices"
	"strings"

	"drover/models/protocol"
)

const (
	// MaxMessage bounds the message of a report or of a resource, in bytes.
	MaxMessage = 4 << 10
	// reportBytes leaves room for the report's number.
	reportBytes = protocol.MaxReport - 32
	cutMark     = "…"
)

// Fit returns r within the protocol's limits. It gives up diffs and output, then the
// results that say least, then results from the end. The status stays.
func Fit(r protocol.Report) protocol.Report {
	r.Message = cut(r.Message, MaxMessage)
	r.Resources = append([]protocol.ResourceResult{}, r.Resources...)
	for i := range r.Resources {
		r.Resources[i].Diff = cut(r.Resources[i].Diff, protocol.MaxDiff)
		r.Resources[i].Output = cut(r.Resources[i].Output, protocol.MaxOutput)
		r.Resources[i].Message = cut(r.Resources[i].Message, MaxMessage)
	}
	excess := jsonSize(r) - reportBytes
	for i := len(r.Resources) - 1; i >= 0 && excess > 0; i-- {
		excess -= jsonSize(r.Resources[i].Diff+r.Resources[i].Output) - jsonSize("")
		r.Resources[i].Diff, r.Resources[i].Output = "", ""
	}
	if excess <= 0 {
		return r
	}
	r.Resources = slices.DeleteFunc(r.Resources, func(res protocol.ResourceResult) bool {
		return res.Result == protocol.ResultUnchanged || res.Result == protocol.ResultSkipped
	})
	for jsonSize(r) > reportBytes {
		r.Resources = r.Resources[:len(r.Resources)/2]
	}
	return r
}

// cut returns valid UTF-8 of at most limit bytes.
func cut(s string, limit int) string {
	s = strings.ToValidUTF8(s, "\uFFFD")
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit-len(cutMark)], "") + cutMark
}

func jsonSize[T string | protocol.Report](v T) int {
	data, _ := json.Marshal(v) // Add meets any error when it encodes the result
	return len(data)
}
