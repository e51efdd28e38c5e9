package main

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/xdg-go/scram"
)

const (
	mechanism        = "SCRAM-SHA-256"
	longestMechanism = 32
)

var (
	errGeneric     = errors.New("generic failure")
	errNoMechanism = errors.New("no mechanism available")
	errProtocol    = errors.New("bad protocol / cancel")
	errWrongProof  = errors.New("authentication failure")
)

// login is a connection's standing with the server. Its rights are fixed when it logs in, whatever becomes of the user.
type login struct {
	address, user string
	rights        rights
	exchange      *scram.ServerConversation
	// proven outlasts the exchange: whatever the client sends next logs the same user in again, without a password.
	proven bool
	// started tells whether a step without a mechanism's name is taken.
	started bool
}

func (c *client) parseSASL(r *request) {
	r.unlocked = true
	switch subcommand := r.next(); subcommand {
	case "":
		r.refuse(badFormat)
	case "mech":
		r.end()
		r.run = c.listMechanisms
	case "auth":
		var named string
		if len(r.args) == 2 {
			named = r.next()
		}
		size := r.count()
		r.end()
		r.require(len(named) <= longestMechanism)
		r.size, r.anyEnding, r.dataRefused = size+len(crlf), true, !c.users.required()
		r.run = func() string {
			if r.dataRefused {
				return notSupported
			}
			return c.authenticate(named, r.data)
		}
	default:
		r.refuse(unknownCommand)
	}
}

// listMechanisms logs the connection out, as each step of a login does.
func (c *client) listMechanisms() string {
	if !c.users.required() {
		return notSupported
	}
	c.rights = 0
	return "SASL_MECH " + mechanism
}

func (c *client) authenticate(named, message string) string {
	c.rights = 0
	challenge, done, err := c.step(named, message)
	if named != "" {
		c.started = err == nil
	}
	if err == nil && !done {
		return fmt.Sprintf("SASL_CONTINUE %d\r\n%s", len(challenge), challenge)
	}
	c.store.Lock()
	defer c.store.Unlock()
	c.store.counts["cmd_auth"]++
	if err != nil {
		c.store.counts["auth_errors"]++
		log.Print(c.event(fmt.Sprintf("authentication failed(%v)", err)))
		return "AUTH_ERROR " + err.Error()
	}
	c.inform(c.event("authentication succeeded"))
	return "SASL_OK"
}

func (c *client) step(named, message string) (challenge string, done bool, err error) {
	switch {
	case named == "" && !c.started:
		return "", false, errGeneric
	case named != "" && !strings.EqualFold(named, mechanism):
		return "", false, errNoMechanism
	case named != "":
		if c.begin(); message == "" {
			return "", false, nil
		}
	}
	switch {
	case c.proven:
		return "", true, c.finish()
	case c.exchange == nil:
		return "", false, errProtocol
	}
	if challenge, err = c.exchange.Step(message); err == nil {
		c.proven = c.exchange.Valid()
		return challenge, false, nil
	}
	if c.exchange = nil; !errors.Is(err, errNoUser) {
		err = either(challenge == scram.ErrInvalidProof, errWrongProof, errProtocol)
	}
	return "", false, err
}

func (c *client) begin() {
	server, _ := scram.SHA256.NewServer(func(name string) (scram.StoredCredentials, error) {
		c.user = name
		return c.users.credentials(name)
	})
	c.exchange = server.NewConversation()
}

// finish looks the user up once more, in a table that may be newer than the one that held the password.
func (c *client) finish() error {
	entry, found := c.users.find(c.user)
	if !found {
		return errGeneric
	}
	c.rights = parseRights(entry.permissions)
	return nil
}

func (l *login) event(what string) string {
	return fmt.Sprintf("SECURITY_EVENT client=%s user=%s %s", l.address, l.user, what)
}
