// Command packimage packs installed programs, with the shared libraries that they load, into an image and
// pushes it. It needs no container engine, and prints the image's reference by digest.
//
//	packimage [flags] REFERENCE [SOURCE=TARGET]...
//	packimage --save FILE REFERENCE    pulls an image into a file
//	packimage --load FILE REFERENCE    pushes an image from a file
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"

	"github.com/google/go-containerregistry/pkg/crane"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("packimage: ", err)
	}
}

func run() error {
	config := v1.Config{Labels: map[string]string{}}
	files := tree{}
	flag.Func("entrypoint", "comma-separated entry point", into(&config.Entrypoint))
	flag.Func("cmd", "comma-separated default arguments", into(&config.Cmd))
	flag.Func("env", "comma-separated NAME=VALUE pairs; repeatable", into(&config.Env))
	flag.StringVar(&config.User, "user", "", "user to run as")
	flag.Func("label", "NAME=VALUE of a label; repeatable", pair(func(name, value string) error {
		config.Labels[name] = value
		return nil
	}))
	flag.Func("link", "NAME=TARGET of a symbolic link; repeatable", pair(files.addLink))
	flag.Func("dir", "FOLDER=UID of an empty folder; repeatable", pair(files.addOwnedFolder))
	flag.BoolFunc("busybox", "add busybox and its commands", func(string) error { return files.addBusybox() })
	save := flag.String("save", "", "file to pull the image into")
	load := flag.String("load", "", "file to push the image from")
	flag.Parse()
	if flag.NArg() == 0 {
		return errors.New("name an image")
	}
	reference := flag.Arg(0)

	var image v1.Image
	var err error
	switch {
	case *save != "":
		if image, err = crane.Pull(reference, crane.WithPlatform(&v1.Platform{OS: "linux", Architecture: runtime.GOARCH})); err != nil {
			return err
		}
		return crane.Save(image, reference, *save)
	case *load != "":
		image, err = crane.Load(*load)
	default:
		image, err = build(files, flag.Args()[1:], config)
	}
	if err != nil {
		return err
	}
	if err := crane.Push(image, reference); err != nil {
		return err
	}
	digest, err := image.Digest()
	if err == nil {
		_, err = fmt.Fprintf(os.Stdout, "%s@%s\n", reference, digest)
	}
	return err
}

func build(files tree, copies []string, config v1.Config) (v1.Image, error) {
	for _, item := range copies {
		if err := pair(files.add)(item); err != nil {
			return nil, err
		}
	}
	archive, err := files.archive()
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err = mutate.ConfigFile(base, &v1.ConfigFile{
		OS: "linux", Architecture: runtime.GOARCH, Config: config, RootFS: v1.RootFS{Type: "layers"},
	})
	if err != nil {
		return nil, err
	}
	// Compressing would take longer than the push that it saves.
	return mutate.AppendLayers(base, static.NewLayer(archive, types.OCIUncompressedLayer))
}

func into(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, strings.Split(value, ",")...)
		return nil
	}
}

func pair(use func(left, right string) error) func(string) error {
	return func(value string) error {
		left, right, ok := strings.Cut(value, "=")
		if !ok {
			return fmt.Errorf("%q has no '='", value)
		}
		return use(left, right)
	}
}
