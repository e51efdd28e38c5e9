package rig

import (
	"io"
	"time"
)

// Delayed hands on each byte of a stream once lag has passed since it arrived. It closes the stream when nobody reads any more.
func Delayed(stream io.ReadCloser, lag time.Duration) io.ReadCloser {
	type chunk struct {
		data []byte
		due  time.Time
	}
	chunks := make(chan chunk, 1000)
	go func() {
		defer close(chunks)
		for {
			data := make([]byte, 32<<10)
			n, err := stream.Read(data)
			if chunks <- (chunk{data[:n], time.Now().Add(lag)}); err != nil {
				return
			}
		}
	}()
	reader, writer := io.Pipe()
	go func() {
		for c := range chunks {
			time.Sleep(time.Until(c.due))
			if _, err := writer.Write(c.data); err != nil {
				_ = stream.Close()
			}
		}
		_ = writer.Close()
	}()
	return reader
}
