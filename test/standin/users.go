package main

import (
	"encoding/base64"
	"errors"
	"log"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/xdg-go/scram"
)

const longestGroupName = 32

type user struct{ permissions, secret string }

// users is the table by which logins are checked. It is read from the ensemble given at start, wherever the node has gone since.
type users struct {
	ensemble, serviceCode string
	// table is nil until logins are required.
	table     atomic.Pointer[map[string]user]
	reloading atomic.Bool

	enabling sync.Mutex
	group    string
}

func (u *users) required() bool { return u.table.Load() != nil }

func (u *users) enable() error {
	u.enabling.Lock()
	defer u.enabling.Unlock()
	switch {
	case u.required():
		return nil
	case u.ensemble == "":
		u.table.Store(&map[string]user{})
		return nil
	}
	z := openReader(u.ensemble)
	name := z.data("/arcus_acl_mapping/" + u.serviceCode)
	if err := z.close(); err != nil {
		return err
	}
	u.group = "/arcus_acl/" + name[:min(len(name), longestGroupName)]
	return u.read()
}

func (u *users) read() error {
	table, z := map[string]user{}, openReader(u.ensemble)
	for _, name := range z.children(u.group) {
		path := u.group + "/" + name
		entry := user{permissions: z.data(path)}
		for _, property := range z.children(path) {
			if value := z.data(path + "/" + property); property == "authPassword" {
				entry.secret = value
			}
		}
		table[name] = entry
	}
	err := z.close()
	if err == nil {
		u.table.Store(&table)
	}
	return err
}

// reload does nothing while an earlier one is under way: the real server loses that request too.
func (u *users) reload() string {
	if !u.required() || u.ensemble == "" {
		return notSupported
	}
	if u.reloading.CompareAndSwap(false, true) {
		go func() {
			err := u.read()
			u.reloading.Store(false)
			complainAboutUsers(err)
		}()
	}
	return "OK"
}

func (u *users) configure(args []string) string {
	switch {
	case len(args) == 0:
		return "auth " + either(u.required(), "on", "off") + crlf + "END"
	case args[0] == "on":
		go func() { complainAboutUsers(u.enable()) }()
		return "END"
	}
	return either(args[0] == "off", notSupported, badValue)
}

func complainAboutUsers(err error) {
	if err != nil {
		log.Print("ACL read failed: ", err)
	}
}

func (u *users) find(name string) (user, bool) {
	entry, found := (*u.table.Load())[name]
	return entry, found
}

var (
	errNoUser  = errors.New("user not found")
	secretForm = regexp.MustCompile(`^SCRAM-SHA-256\$(\d+):(.+)\$(.+):(.+)$`)
)

func (u *users) credentials(name string) (scram.StoredCredentials, error) {
	entry, _ := u.find(name)
	parts := secretForm.FindStringSubmatch(entry.secret)
	if parts == nil {
		return scram.StoredCredentials{}, errNoUser
	}
	iterations, err := strconv.Atoi(parts[1])
	decode := func(text string) []byte {
		bytes, fault := base64.StdEncoding.DecodeString(text)
		err = errors.Join(err, fault)
		return bytes
	}
	credentials := scram.StoredCredentials{StoredKey: decode(parts[3]), ServerKey: decode(parts[4])}
	credentials.Salt, credentials.Iters = string(decode(parts[2])), iterations
	return credentials, err
}
