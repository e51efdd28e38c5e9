package arcus

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/xdg-go/scram"
)

// Mechanism is the only one of SASL that ARCUS offers.
const Mechanism = "SCRAM-SHA-256"

// LoginAs returns the Login of a Dialer. Like ARCUS's own clients, it goes on without logging in where a server asks nobody to.
func LoginAs(username, password string) func(context.Context, *Conn) error {
	client, _ := scram.SHA256.NewClientUnprepped(username, password, "") // It never fails.
	return func(ctx context.Context, conn *Conn) error {
		if offered, err := conn.offersLogin(ctx); !offered {
			return err
		}
		if err := conn.converse(ctx, client.NewConversation()); err != nil {
			return fmt.Errorf("as %s: %w", username, err)
		}
		return nil
	}
}

func (c *Conn) offersLogin(ctx context.Context) (bool, error) {
	err := c.expect(ctx, "sasl mech", "SASL_MECH "+Mechanism)
	if refusal, refused := errors.AsType[*ReplyError](err); refused && (refusal.Reply == "NOT_SUPPORTED" || strings.HasPrefix(refusal.Reply, "ERROR")) {
		return false, nil
	}
	return err == nil, err
}

func (c *Conn) converse(ctx context.Context, conversation *scram.ClientConversation) error {
	for command, challenge := "sasl auth "+Mechanism, ""; ; command = "sasl auth" {
		response, err := conversation.Step(challenge)
		if err != nil {
			return err
		}
		if conversation.Done() {
			return c.expect(ctx, "sasl auth 0\r\n", "SASL_OK")
		}
		if challenge, err = c.challenge(ctx, command, response); err != nil {
			return err
		}
	}
}

// challenge sends one message of a login and returns the server's next. None of SCRAM's has a line break.
func (c *Conn) challenge(ctx context.Context, command, message string) (challenge string, err error) {
	err = c.exchange(ctx, fmt.Sprintf("%s %d\r\n%s", command, len(message), message), func() error {
		line, err := c.readLine()
		if err != nil {
			return err
		}
		if !strings.HasPrefix(line, "SASL_CONTINUE ") {
			return &ReplyError{command, line}
		}
		challenge, err = c.readLine()
		return err
	})
	return challenge, err
}

// SaltOf begins a login to learn a user's salt, which takes no password. The connection loses whatever rights it had.
func (c *Conn) SaltOf(ctx context.Context, username string) (string, error) {
	challenge, err := c.challenge(ctx, "sasl auth "+Mechanism, "n,,n="+username+",r="+rand.Text())
	if err != nil {
		return "", err
	}
	_, rest, _ := strings.Cut(challenge, ",s=")
	encoded, _, _ := strings.Cut(rest, ",")
	salt, err := base64.StdEncoding.DecodeString(encoded)
	return string(salt), err
}

// RequiresLogin reports whether new connections have to log in.
func (c *Conn) RequiresLogin(ctx context.Context) (bool, error) {
	settings, err := c.Settings(ctx)
	return settings["auth_required_sasl"] == "yes", err
}

// RequireLogin asks the server to begin with that. It does so later, and only if it can read its users. Open connections keep every right.
func (c *Conn) RequireLogin(ctx context.Context) error {
	return c.expect(ctx, "config auth on", "END")
}

// ReloadUsers asks the server to read its users again. It does so later, and keeps the former ones if that fails.
func (c *Conn) ReloadUsers(ctx context.Context) error {
	return c.expect(ctx, "reload auth", "OK")
}
