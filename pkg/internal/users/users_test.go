package users

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xdg-go/scram"

	"github.com/arcus-operator/arcus-operator/pkg/agentapi"
	"github.com/arcus-operator/arcus-operator/pkg/internal/wire"
)

func tableWith(password string, permissions ...string) *Table {
	app := agentapi.User{Name: "app", Permissions: permissions, Verifier: agentapi.NewVerifier(password, "salt")}
	return NewTable(&agentapi.Auth{Required: true, Users: []agentapi.User{app}})
}

func send(s *Session, t *Table, command, message string) string {
	return s.Answer(t, new(wire.Parser).Parse(fmt.Appendf(nil, "%s %d", command, len(message))), []byte(message+"\r\n"))
}

// prove goes as far as the last step of a login, and returns the answer before that.
func prove(t *testing.T, s *Session, table *Table, password string) (answer string) {
	client, err := scram.SHA256.NewClient("app", password, "")
	require.NoError(t, err)
	conversation := client.NewConversation()
	for _, command := range []string{"sasl auth SCRAM-SHA-256", "sasl auth"} {
		_, challenge, _ := strings.Cut(answer, "\r\n")
		message, err := conversation.Step(challenge)
		require.NoError(t, err)
		answer = send(s, table, command, message)
	}
	return answer
}

func TestOnlyAFinishedLoginGivesRights(t *testing.T) {
	table, s := tableWith("right", "kv"), &Session{}
	assert.Equal(t, loginFailed, prove(t, s, table, "wrong"))
	assert.Equal(t, loginFailed, send(s, table, "sasl auth", ""))
	assert.Zero(t, s.Rights(table))

	assert.Contains(t, prove(t, s, table, "right"), "SASL_CONTINUE 46\r\nv=")
	assert.Zero(t, s.Rights(table))
	assert.Equal(t, LoggedIn, send(s, table, "sasl auth", ""))
	assert.Equal(t, member|values|deletes, s.Rights(table))
}

func TestALoginEndsByTheTableOfItsLastStep(t *testing.T) {
	for later, want := range map[*Table]Rights{tableWith("right", "scan"): member | scans, tableWith("changed", "kv"): 0} {
		s := &Session{}
		prove(t, s, tableWith("right", "kv"), "right")
		assert.Equal(t, want == 0, IsFailure(send(s, later, "sasl auth", "")))
		assert.Equal(t, want, s.Rights(later))
	}
}

func TestACacheWithoutUsersAdmitsAllAndOffersNoLogin(t *testing.T) {
	s := &Session{}
	assert.Equal(t, "NOT_SUPPORTED", s.Answer(nil, new(wire.Parser).Parse([]byte("sasl mech")), nil))
	assert.Equal(t, All, s.Rights(nil))
	assert.Equal(t, All, s.Rights(NewTable(&agentapi.Auth{})))
}

// A verb that is added to the parser must not become open to strangers by default.
func TestAStrangerMaySendOnlyWhatShowsAndChangesNothing(t *testing.T) {
	var open []string
	for verb := range wire.Verbs {
		if Rights(0).Allow(&wire.Request{Verb: verb, Words: [][]byte{[]byte(verb.String())}}) {
			open = append(open, verb.String())
		}
	}
	assert.ElementsMatch(t, []string{"version", "ready", "quit", "help", "sasl"}, open)
}

func FuzzLogin(f *testing.F) {
	table := tableWith("right", "kv")
	f.Add("sasl auth SCRAM-SHA-256", "n,,n=app,r=x", "c=biws,r=x,p=AAAA")
	f.Add("sasl auth", "", "")
	f.Fuzz(func(t *testing.T, command, first, second string) {
		s := &Session{}
		for i, message := range []string{first, second, ""} {
			if i > 0 {
				command = "sasl auth"
			}
			request := new(wire.Parser).Parse(fmt.Appendf(nil, "%s %d", command, len(message)))
			if request.Verb == wire.SASL && request.Refusal == "" {
				assert.NotEqual(t, LoggedIn, s.Answer(table, request, []byte(message+"\r\n")))
			}
			assert.Zero(t, s.Rights(table))
		}
	})
}
