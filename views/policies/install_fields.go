package policies

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"drover/models/spec"
)

// formatField chooses an installer. Left blank, the step writes a disk image.
const formatField = "install.installer.format"

// installFields are named by their paths in a step, so that the service's faults find them.
var installFields = slices.Sorted(maps.Keys(installTexts(spec.Install{})))

func installTexts(in spec.Install) map[string]string {
	var installer spec.Installer
	if in.Installer != nil {
		installer = *in.Installer
	}
	var rotational, count string
	if in.Disk.Rotational != nil {
		rotational = strconv.FormatBool(*in.Disk.Rotational)
	}
	if in.Disk.Count != 0 {
		count = strconv.Itoa(in.Disk.Count)
	}
	return map[string]string{
		"install.image": in.Image, "install.hostname": in.Hostname, "install.ssh_keys": strings.Join(in.SSHKeys, "\n"),
		formatField: string(installer.Format), "install.installer.kernel": installer.Kernel, "install.installer.initrd": installer.Initrd,
		"install.installer.mirror": installer.Mirror, "install.installer.args": strings.Join(installer.Args, " "), "install.installer.answers": installer.Answers,
		"install.disk.min_size": sizeText(in.Disk.MinSize), "install.disk.max_size": sizeText(in.Disk.MaxSize), "install.disk.model": in.Disk.Model,
		"install.disk.rotational": rotational, "install.disk.choose": string(in.Disk.Choose), "install.disk.count": count,
	}
}

func sizeText(size spec.Bytes) string {
	if size == 0 {
		return ""
	}
	return size.String()
}

// ReadInstall decodes a row of the editor as an install step. It passes over the fields that the row hides.
func ReadInstall(row url.Values) (*spec.Install, error) {
	hidden, needed := "install.image", []string{"install.installer.kernel", "install.installer.initrd"}
	if row.Get(formatField) == "" {
		hidden, needed = "install.installer.", []string{"install.image"}
	}
	fields := url.Values{}
	for _, name := range installFields {
		if !strings.HasPrefix(name, hidden) {
			fields[name] = row[name]
		}
	}
	var errs spec.Errors
	step := spec.Step{Install: &spec.Install{}}
	errs.Nest("", spec.DecodeForm(fields, &step))
	for _, name := range needed {
		if row.Get(name) == "" {
			errs.Add(name, "choose an image")
		}
	}
	// DecodeForm would split these at commas, and trim the answers' first line.
	in := step.Install
	if in.SSHKeys != nil {
		in.SSHKeys = row["install.ssh_keys"]
	}
	if in.Installer != nil {
		in.Installer.Args, in.Installer.Answers = strings.Fields(row.Get("install.installer.args")), row.Get("install.installer.answers")
	}
	return in, errs.Err()
}
