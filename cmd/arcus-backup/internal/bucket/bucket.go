// Package bucket keeps backups in an S3 bucket.
package bucket

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/minio/minio-go/v7"
)

// This is the least that S3 allows, and all that an upload holds in memory.
const partSize = 5 << 20

// Bucket is a backup.Store.
type Bucket struct {
	client       *minio.Client
	name, prefix string
}

// Write streams the file, so that it needs neither a disk nor its size.
func (b *Bucket) Write(ctx context.Context, name string, fill func(io.Writer) error) error {
	reader, writer := io.Pipe()
	filled := make(chan error, 1)
	go func() {
		err := fill(writer)
		if err != nil {
			// The library would take the usual errors of a cut stream for its end, and complete the file.
			_ = writer.CloseWithError(errAborted)
		}
		_ = writer.Close()
		filled <- err
	}()
	_, err := b.client.PutObject(ctx, b.name, b.prefix+name, reader, -1, minio.PutObjectOptions{PartSize: partSize, ContentType: "application/jsonl"})
	_ = reader.CloseWithError(errAborted)
	if fillErr := <-filled; fillErr != nil && !errors.Is(fillErr, errAborted) {
		return fillErr
	}
	return b.explain(err, "s3:PutObject")
}

var errAborted = errors.New("the upload was given up")

// Open implements backup.Store.
func (b *Bucket) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	content, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	return content, b.explain(err, "s3:GetObject")
}

// Sizes implements backup.Store.
func (b *Bucket) Sizes(ctx context.Context, prefix string) (map[string]int64, error) {
	sizes := map[string]int64{}
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + prefix, Recursive: true}) {
		if object.Err != nil {
			return nil, b.explain(object.Err, "s3:ListBucket")
		}
		if strings.HasSuffix(object.Key, ".zkbackup") { // The bucket may hold millions of others.
			sizes[strings.TrimPrefix(object.Key, b.prefix)] = object.Size
		}
	}
	return sizes, ctx.Err() // The library ends a listing silently when that ends.
}

// Remove implements backup.Store.
func (b *Bucket) Remove(ctx context.Context, name string) error {
	return b.explain(b.client.RemoveObject(ctx, b.name, b.prefix+name, minio.RemoveObjectOptions{}), "s3:DeleteObject")
}
