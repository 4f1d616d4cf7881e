package spec

// Image adds a file that machines boot or install.
type Image struct {
	Name string `json:"name"`
	// URL is where the server fetches it. An upload has none.
	URL string `json:"url"`
	// Kind is told from the content if it is left out.
	Kind ImageKind `json:"kind,omitempty"`
	// SHA256 is the checksum that the file must have, as it is sent.
	SHA256 string `json:"sha256,omitempty"`
	// Replace lets it take the place of an unused image of the same name.
	Replace bool `json:"replace,omitempty"`
}
