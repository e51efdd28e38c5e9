//go:build integration

package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/arcus-operator/arcus-operator/test/rig"
)

const (
	noUser    = "AUTH_ERROR user not found"
	badFormat = "CLIENT_ERROR bad command line format"
)

func TestServerWithoutSASL(t *testing.T) {
	command := rig.ArcusCommandWithoutSASL(t)
	assert.False(t, rig.HasSASL(t, command))
	assert.True(t, rig.HasSASL(t, rig.SASLCommand(t)))
	runScenes(t, command, map[string]func(*scene){"refuses it": func(s *scene) {
		assert.Equal(s, 64, s.start(s.mapped(), nil, "-S").ExitStatus())
		running, _ := s.join()
		for _, line := range []string{"sasl mech", "reload auth"} {
			assert.Regexp(s, "^ERROR (no matching|unknown) command$", s.ask("127.0.0.1", running.port, line))
		}
		assert.Contains(s, s.ask("127.0.0.1", running.port, "config auth on"), "ERROR")
	}})
}

// No real server is at hand for this.
func TestStandInChecksLoginsInItsReplicationMode(t *testing.T) {
	runScenes(t, rig.EnterpriseCommand(t), map[string]func(*scene){"as a master": func(s *scene) {
		port := rig.Port(s)
		s.znodes.Add(s, "/arcus_repl/cache_list/code", "/arcus_repl/group_list/code/g0",
			"/arcus_repl/cache_server_mapping/"+rig.Loopback(port)+"/code^g0^"+rig.Loopback(rig.Port(s)))
		s.addUser("app", "kv")
		running := s.start(port, nil, "-S")
		rig.ConnectArcus(s, port)
		s.call(running).expect("get k|replication switchover", unauthorized+"|"+unauthorized)
		s.callAs(running, "app").expect("set k 0 0 1|x", "STORED")
	}})
}

func turnsAuthOn(s *scene) {
	awaitLine := s.captureLog()
	running, _ := s.join()
	early := s.call(running)
	early.expect("sasl mech|sasl auth SCRAM-SHA-256 3|abc|reload auth", "NOT_SUPPORTED|NOT_SUPPORTED|NOT_SUPPORTED")
	early.expect("set k 0 0 1|x|config auth on", "STORED|END")
	awaitLine("ACL ")
	early.expect("config auth", "auth off|END")
	assert.Contains(s, early.ask("stats settings"), "|STAT auth_required_sasl no|")

	s.addUser("app", "kv")
	early.expect("config auth on", "END")
	rig.Await(s, func(c *assert.CollectT) { assert.Equal(c, "auth on|END", early.ask("config auth")) })
	assert.Contains(s, early.ask("stats settings"), "|STAT auth_required_sasl yes|")
	early.expect("get k|config auth off|config auth maybe|config auth on", "VALUE k 0 1|x|END|NOT_SUPPORTED|CLIENT_ERROR bad value|END")
	s.call(running).expect("get k", unauthorized)
	s.callAs(running, "app").expect("get k", "VALUE k 0 1|x|END")
	early.expect("sasl mech|get k", "SASL_MECH SCRAM-SHA-256|"+unauthorized)
}

func checksPasswords(s *scene) {
	s.addUser("app~2", "kv")
	running := s.secured()
	c := s.call(running)
	assert.Regexp(s, `^SASL_CONTINUE 89\|r=clientnonce0123456789[^,]{32},s=MDEyMzQ1Njc4OWFiY2RlZg==,i=4096$`,
		c.step(mechanism, "n,,n=app,r=clientnonce0123456789"))
	assert.Equal(s, "AUTH_ERROR authentication failure", c.logIn("app", "wrong"))
	assert.Equal(s, noUser, c.logIn("nobody", "nobody"))
	c.expect("get k", unauthorized)
	assert.Equal(s, "SASL_OK", c.logIn("app~2", "app~2"))
	c.expect("get k", "END")
	figures := c.ask("stats")
	assert.Contains(s, figures, "|STAT cmd_auth 3|", "each login counts when it ends")
	assert.Contains(s, figures, "|STAT auth_errors 2|")
}

func refusesFaultyExchanges(s *scene) {
	running := s.secured()
	for lines, replies := range map[string]string{
		"sasl|sasl mech x|sasl auth|sasl auth x|sasl auth a b 1": strings.Repeat(badFormat+"|", 4) + badFormat,
		"sasl auth " + strings.Repeat("M", 33) + " 1":            badFormat,
		"sasl other":                         "ERROR unknown command",
		"sasl auth 1|x":                      "AUTH_ERROR generic failure",
		"sasl auth PLAIN 1|x":                "AUTH_ERROR no mechanism available",
		"sasl auth scram-sha-256 0|":         "SASL_CONTINUE 0|",
		"sasl auth SCRAM-SHA-256 8|nonsense": "AUTH_ERROR bad protocol / cancel",
	} {
		s.call(running).expect(lines, replies)
	}
	c := s.call(running)
	assert.Contains(s, c.step(mechanism, "n,,n=app,r=nonce"), "SASL_CONTINUE")
	c.expect("sasl auth 8|nonsense|sasl auth 0||get k", "AUTH_ERROR bad protocol / cancel|AUTH_ERROR bad protocol / cancel|"+unauthorized)
}

func logsInAgain(s *scene) {
	running := s.secured()
	admin, app := s.callAs(running, "admin"), s.callAs(running, "app")
	assert.Equal(s, "SASL_OK", app.step(mechanism, "n,,n=admin,r=nonce"))
	app.expect("get k|config auth", "END|"+unauthorized)
	assert.Contains(s, app.ask("stats"), "|STAT cmd_auth 3|")

	s.put(userGroup+"/app", "flush")
	s.znodes.Remove(s, userGroup+"/app/authPassword")
	s.awaitReload(running, admin, "app", noUser)
	app.expect("get k|sasl auth 0||get k|flush_all", "END|SASL_OK|"+unauthorized+"|OK")

	s.znodes.Remove(s, userGroup+"/app")
	rig.Await(s, func(c *assert.CollectT) {
		admin.expect("reload auth", "OK")
		assert.Equal(c, "AUTH_ERROR generic failure|"+unauthorized, app.ask("sasl auth 0||flush_all"))
	})
}

func asksPermissions(s *scene) {
	allowed := map[string][]string{
		"kv": {
			"get k", "gets a b", "mget 1 1|k", "mgets 1 1|k", "set k 0 0 1|1", "add k 0 0 1|1", "replace k 0 0 1|1",
			"append k 0 0 1|1", "prepend k 0 0 1|1", "cas k 0 0 1 9|1", "incr k 1", "decr k 1", "delete k",
		},
		"list":  {"lop get k 0", "lop nonsense k 0", "delete k"},
		"set":   {"sop get k 0", "delete k"},
		"map":   {"mop get k 0 0", "delete k"},
		"btree": {"bop get k 0", "bop mget 1 1 0..9 1|k", "delete k"},
		"attr":  {"getattr k", "setattr k expiretime=0", "touch k 0"},
		"scan":  {"scan key 0", "scan prefix 0"},
		"flush": {"flush_all", "flush_prefix p"},
		"admin": {"config verbosity", "config nonsense", "scrub stale", "zkensemble rejoin", "shutdown never"},
		"other": {},
	}
	all := []string{"gat 0 k", "gats 0 k"}
	allowed["kv,attr"] = slices.Concat(all, allowed["kv"], allowed["attr"])
	for permissions, commands := range allowed {
		s.addUser("may-"+strings.ReplaceAll(permissions, ",", "-"), permissions)
		all = append(all, commands...)
	}
	running := s.secured()
	for permissions, commands := range allowed {
		c := s.callAs(running, "may-"+strings.ReplaceAll(permissions, ",", "-"))
		for _, command := range all {
			assert.Equal(s, slices.Contains(commands, command), !strings.HasPrefix(c.ask(command), unauthorized), "%s: %s", permissions, command)
		}
	}
}

func servesStrangers(s *scene) {
	running := s.secured()
	s.callAs(running, "app").expect("set secret 0 0 1|x", "STORED")
	c := s.call(running)
	assert.Contains(s, c.ask("version"), "VERSION")
	assert.Contains(s, c.ask("stats"), "STAT pid")
	assert.Contains(s, c.ask("stats cachedump 0 9 backward"), "ITEM secret ")
	c.expect("reload auth", "OK")
	c.expect("set arcus:x 0 0 1|x|get arcus:x|gat 0 arcus:x", "STORED|VALUE arcus:x 0 1|x|END|VALUE arcus:x 0 1|x|END")
	c.expect("touch arcus:x 0|delete arcus:x|lop create arcus:l 0 0 0", "TOUCHED|DELETED|CREATED")
	c.expect("get arcus:x arcus:y|flush_prefix arcus|delete secret noreply", unauthorized+"|"+unauthorized+"|"+unauthorized)
	c.expect("set k 0 0 11|get arcus:x", unauthorized+"|END")
	c.expect("set k|gat x k|delete "+strings.Repeat("k", 16001), badFormat+"|CLIENT_ERROR invalid exptime argument|"+badFormat)
	c.expect("lop delete k 0 pipe", unauthorized)
	c.expect("lop delete arcus:none 0 pipe|lop delete k 0 pipe", "RESPONSE 2|NOT_FOUND|"+unauthorized+"|PIPE_ERROR bad error")
}

// This is a fault of ARCUS 1.16.1.
func abortsOnStrangersScrub(s *scene) {
	running := s.secured()
	s.callAs(running, "admin").expect("scrub stale", "OK")
	require.Empty(s, s.ask("127.0.0.9", running.port, "scrub"))
	assert.Equal(s, 134, running.ExitStatus())
}

func logsSecurityEvents(s *scene) {
	const event = "SECURITY_EVENT client=127.0.0.9 user="
	awaitLine := s.captureLog()
	s.addUser("watched", "kv,logall")
	running := s.secured()
	admin := s.callAs(running, "admin")
	admin.expect("get quiet", unauthorized)
	s.call(running).logIn("app", "wrong")
	s.call(running).logIn("nobody", "nobody")
	admin.expect("config verbosity|config verbosity 3|config verbosity x|config verbosity 1|config verbosity",
		"verbosity 0|END|SERVER_ERROR cannot change the verbosity over the limit|"+badFormat+"|END|verbosity 1|END")
	s.callAs(running, "app").expect("get k|flush_all 0", "END|"+unauthorized)
	s.call(running).expect("get k", unauthorized)
	s.callAs(running, "watched").expect("get last", "END")

	lines := slices.Collect(strings.Lines(awaitLine(`"get last" authorized` + "\n")))
	assert.Equal(s, []string{
		event + "app authentication failed(authentication failure)\n",
		event + "nobody authentication failed(user not found)\n",
		event + "app authentication succeeded\n",
		event + `app cmd="flush_all 0" unauthorized` + "\n",
		event + ` cmd="get k" unauthorized` + "\n",
		event + "watched authentication succeeded\n",
		event + `watched cmd="get last" authorized` + "\n",
	}, slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, "SECURITY_EVENT") }))

	s.callAs(s.secured("-v"), "admin").expect("config verbosity", "verbosity 1|END")
	awaitLine(event + "admin authentication succeeded\n")
}
