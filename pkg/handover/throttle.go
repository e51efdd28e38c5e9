package handover

import (
	"context"
	"io"

	"golang.org/x/time/rate"
)

// throttle is shared by all lanes. Its zero value lets everything through.
type throttle struct{ limiter *rate.Limiter }

func newThrottle(bytesPerSecond int64) throttle {
	if bytesPerSecond <= 0 {
		return throttle{}
	}
	return throttle{rate.NewLimiter(rate.Limit(bytesPerSecond), int(bytesPerSecond/10+1))}
}

func (t throttle) wait(ctx context.Context, bytes int) error {
	for t.limiter != nil && bytes > 0 {
		part := min(bytes, t.limiter.Burst())
		if err := t.limiter.WaitN(ctx, part); err != nil {
			return err
		}
		bytes -= part
	}
	return nil
}

func (t throttle) reader(ctx context.Context, data io.Reader) io.Reader {
	if t.limiter == nil {
		return data
	}
	return readerFunc(func(into []byte) (int, error) {
		n, err := data.Read(into)
		if err == nil {
			err = t.wait(ctx, n)
		}
		return n, err
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(into []byte) (int, error) { return f(into) }
