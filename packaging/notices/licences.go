package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// suitable has the licences that may be shipped in an Apache-2.0 binary, each with words by which it is known.
var suitable = []struct{ name, words string }{
	{"Apache-2.0", "apache license version 2 0"},
	{"MIT", "permission is hereby granted free of charge to any person obtaining a copy"},
	{"BSD", "redistribution and use in source and binary forms with or without modification are permitted"},
	{"ISC or 0BSD", "distribute this software for any purpose with or without fee is hereby granted"},
	{"MPL-2.0", "mozilla public license version 2 0"},
}

// unsuitable are words that rule a file out, even if it has a suitable licence too.
// The GPLs go by their titles, since the MPL mentions them.
var unsuitable = regexp.MustCompile(`general public license version \d+ (\d+ )?[a-z]+ \d{4}|under the terms of the gnu|` +
	`business source license|server side public license|elastic license|commons clause|noncommercial|` +
	`all advertising materials mentioning|good not evil`)

var (
	licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying)([-._].*)?$`)
	noticeFile  = regexp.MustCompile(`(?i)^(notice|patents)(\.txt|\.md)?$`)
	// notShipped are code with such a name, and the licence of a module's manual.
	notShipped = regexp.MustCompile(`\.(go|docs)$`)
	nonWord    = regexp.MustCompile(`[^a-z0-9]+`)
)

// file is a licence or a notice. Its path starts in its part's folder.
type file struct{ path, text string }

// read returns the files that must go with the part, and the names of its licences.
func (p part) read() (files []file, licences []string, err error) {
	for _, dir := range p.folders() {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, nil, err
		}
		for _, entry := range entries {
			isLicence := licenceFile.MatchString(entry.Name())
			if entry.IsDir() || notShipped.MatchString(entry.Name()) || (!isLicence && !noticeFile.MatchString(entry.Name())) {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, nil, err
			}
			f := file{strings.TrimPrefix(path, p.dir+string(filepath.Separator)), string(text)}
			files = append(files, f)
			if isLicence {
				found, err := identify(f.text)
				if err != nil {
					return nil, nil, fmt.Errorf("%s %w", f.path, err)
				}
				licences = append(licences, found...)
			}
		}
		if len(licences) == 0 {
			return nil, nil, errors.New("it has no licence")
		}
	}
	slices.Sort(licences)
	return files, slices.Compact(licences), nil
}

func identify(text string) (names []string, err error) {
	words := nonWord.ReplaceAllString(strings.ToLower(text), " ")
	if found := unsuitable.FindString(words); found != "" {
		return nil, fmt.Errorf("does not suit: it says %q", found)
	}
	for _, licence := range suitable {
		if strings.Contains(words, licence.words) {
			names = append(names, licence.name)
		}
	}
	if names == nil {
		return nil, errors.New("is not a licence that is known to suit")
	}
	return names, nil
}
