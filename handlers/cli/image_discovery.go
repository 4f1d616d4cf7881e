package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/agent/discovery/kernel"
)

func newImageDiscoveryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "discovery", Short: "Prepare the kernel into which unknown machines boot", Args: arguments(0, 0),
		Long: "It downloads Debian's kernel with apt-get, unpacks it without installing it, and adds the images\n" +
			models.DiscoveryKernel + " and " + models.DiscoveryInitrd + " in place of older ones.",
	}
	deb := cmd.Flags().String("deb", "", "a linux-image package `file` to use, and download nothing")
	out := cmd.Flags().String("out", "", "write the two files to this `folder`, and call no server")
	upload := clientCommand(cmd, spec.PermitAuthor, func(s *session, _ []string) error {
		return prepareDiscovery(cmd, *deb, func(name string, kind spec.ImageKind, content []byte) error {
			_, err := uploadImage(s, spec.Image{Name: name, Kind: kind, Replace: true}, bytes.NewReader(content), int64(len(content)))
			return err
		})
	}).RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *out == "" {
			return upload(cmd, args)
		}
		return prepareDiscovery(cmd, *deb, func(name string, _ spec.ImageKind, content []byte) error {
			return errors.Join(os.MkdirAll(*out, 0o755), os.WriteFile(filepath.Join(*out, name), content, 0o644))
		})
	}
	return cmd
}

func prepareDiscovery(cmd *cobra.Command, deb string, keep func(string, spec.ImageKind, []byte) error) error {
	files, err := buildDiscovery(cmd.Context(), deb)
	if err != nil {
		return err
	}
	if err := keep(models.DiscoveryInitrd, spec.InitrdImage, files.Initrd); err != nil {
		return err
	}
	if err := keep(models.DiscoveryKernel, spec.KernelImage, files.Kernel); err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.ErrOrStderr(), "Prepared %s and %s from Linux %s.\n", models.DiscoveryKernel, models.DiscoveryInitrd, inert(files.Version))
	return err
}

func buildDiscovery(ctx context.Context, deb string) (kernel.Files, error) {
	if deb == "" {
		dir, err := os.MkdirTemp("", "drover-package-")
		if err != nil {
			return kernel.Files{}, err
		}
		defer os.RemoveAll(dir)
		if deb, err = kernel.Download(ctx, runtime.GOARCH, dir); err != nil {
			return kernel.Files{}, err
		}
	}
	return kernel.Build(ctx, deb)
}
