package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAllThatIsLinkedCanBeShipped(t *testing.T) {
	parts, err := partsOf("../..", "linux", "amd64")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := write(&out, parts); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"\nGo 1.", "\ngorm.io/gorm@", "(MPL-2.0)", "\nhtmx-", ": NOTICE\n", "Lucide"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the notices lack %q", want)
		}
	}
	for _, unwanted := range []string{"chromedp", parts[1].dir} {
		if strings.Contains(out.String(), unwanted) {
			t.Errorf("the notices have %q, which is not in the binary", unwanted)
		}
	}
}

func TestAPartNeedsALicenceThatSuits(t *testing.T) {
	const (
		mit = "Permission is hereby granted, free of charge,\r\nto any person obtaining a copy"
		gpl = "GNU GENERAL PUBLIC LICENSE\n   Version 3, 29 June 2007"
	)
	for name, c := range map[string]struct {
		files map[string]string
		fault string
	}{
		"MIT":                   {map[string]string{"License.txt": mit}, ""},
		"GPL in unlinked code":  {map[string]string{"LICENSE": mit, "tools/COPYING": gpl}, ""},
		"none":                  {map[string]string{"NOTICE": mit, "license.go": mit}, "it has no licence"},
		"one for a folder only": {map[string]string{"a/LICENSE": mit}, "it has no licence"},
		"unknown":               {map[string]string{"LICENSE": "All rights reserved."}, "LICENSE is not a licence that is known to suit"},
		"GPL":                   {map[string]string{"COPYING": gpl}, "COPYING does not suit"},
		"LGPL beside MIT":       {map[string]string{"LICENSE": mit + "\nGNU LESSER GENERAL PUBLIC LICENSE\nVersion 2.1, February 1999"}, "does not suit"},
		"GPL in linked code":    {map[string]string{"LICENSE": mit, "a/COPYING": gpl}, "a/COPYING does not suit"},
		"a rider":               {map[string]string{"LICENSE": `"Commons Clause" License Condition` + mit}, "does not suit"},
	} {
		dir := t.TempDir()
		c.files["a/b/code.go"] = "package b"
		for path, text := range c.files {
			path = filepath.Join(dir, path)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		var out strings.Builder
		err := write(&out, []part{{"example", dir, []string{filepath.Join(dir, "a/b")}}})
		switch {
		case c.fault == "" && (err != nil || !strings.Contains(out.String(), "example (MIT)")):
			t.Errorf("%s: %v\n%s", name, err, &out)
		case c.fault != "" && (err == nil || !strings.Contains(err.Error(), c.fault) || out.Len() > 0):
			t.Errorf("%s: got %v, want %q", name, err, c.fault)
		}
	}
}
