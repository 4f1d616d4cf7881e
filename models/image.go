package models

import (
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// The images, in the domain that takes unknown machines, into which those boot.
const (
	DiscoveryKernel = "discovery-kernel"
	DiscoveryInitrd = "discovery-initrd"
)

// ImageState says whether an image can be used.
type ImageState string

// The states. An image is ready once all of it is stored and its checksum is right.
const (
	ImageFetching ImageState = "fetching"
	ImageReady    ImageState = "ready"
	ImageFailed   ImageState = "failed"
	// ImageMissing is a ready one whose file the server's folder lacks. It is never stored.
	ImageMissing ImageState = "missing"
)

// Image is a file that machines boot or install.
type Image struct {
	ID       uuid.UUID      `json:"id"`
	DomainID uuid.UUID      `json:"-"`
	Name     string         `json:"name"`
	Kind     spec.ImageKind `json:"kind"`
	State    ImageState     `json:"state" enum:"fetching,ready,failed,missing"`
	// Reason says why it failed or is missing.
	Reason string `json:"reason"`
	SHA256 string `json:"sha256" gorm:"column:sha256"`
	// Bytes is the size of the file, or how much of it has been fetched.
	Bytes int64 `json:"bytes"`
	// TotalBytes is the size that a fetch is to reach, or 0 if its source does not say.
	TotalBytes int64 `json:"total_bytes"`
	// URL is where it came from, without credentials or query, unless it was uploaded.
	URL string `json:"url"`
	// UsedBy names what keeps it from being deleted.
	UsedBy    Strings   `json:"used_by" gorm:"->" nullable:"false"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
}
