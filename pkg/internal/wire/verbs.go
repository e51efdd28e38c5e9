package wire

// Verb is a command, with its subcommand if it has one.
type Verb uint8

// The verbs.
const (
	Unknown Verb = iota
	Get
	Gets
	Gat
	Gats
	MGet
	MGets
	Set
	Add
	Replace
	Append
	Prepend
	Cas
	Incr
	Decr
	Delete
	Touch
	GetAttr
	SetAttr
	FlushAll
	FlushPrefix
	ListCreate
	ListInsert
	ListDelete
	ListGet
	SetCreate
	SetInsert
	SetDelete
	SetExist
	SetGet
	MapCreate
	MapInsert
	MapUpsert
	MapUpdate
	MapDelete
	MapGet
	TreeCreate
	TreeInsert
	TreeUpsert
	TreeUpdate
	TreeDelete
	TreeIncr
	TreeDecr
	TreeGet
	TreeCount
	TreePosition
	TreePwg
	TreeGbp
	TreeMGet
	TreeSMGet
	Version
	Quit
	Ready
	Stats
	Help
	Scan
	Scrub
	Config
	LongQueries
	Replication
	Shutdown
	ZKEnsemble
	Dump
	CommandLog
	SASL
	Reload
	// Verbs is how many there are.
	Verbs
)

type trait uint8

const (
	writes trait = 1 << iota
	takesNoReply
	takesPipe
	// keyed verbs name a key in their first argument.
	keyed
	// adminOnly verbs touch no item.
	adminOnly

	keyedWrite   = keyed | writes | takesNoReply
	elementWrite = keyedWrite | takesPipe
	many         = 1 << 30
)

type grammar struct {
	name string
	// fewest and most count all words of the line.
	fewest, most int
	traits       trait
	reply        Shape
	// check looks at the arguments. Without it the server does, which is safe only if no data follows and no pipe is open.
	check func(*Request) (ok bool)
}

var grammars = [Verbs]grammar{
	Unknown:      {name: "unknown"},
	Get:          {"get", 2, many, 0, Values, checkGet},
	Gets:         {"gets", 2, many, 0, Values, checkGet},
	Gat:          {"gat", 3, many, writes, Values, nil},
	Gats:         {"gats", 3, many, writes, Values, nil},
	MGet:         {"mget", 3, 3, 0, Values, checkMGet},
	MGets:        {"mgets", 3, 3, 0, Values, checkMGet},
	Set:          {"set", 5, 6, keyedWrite, Status, checkStore},
	Add:          {"add", 5, 6, keyedWrite, Status, checkStore},
	Replace:      {"replace", 5, 6, keyedWrite, Status, checkStore},
	Append:       {"append", 5, 6, keyedWrite, Status, checkStore},
	Prepend:      {"prepend", 5, 6, keyedWrite, Status, checkStore},
	Cas:          {"cas", 6, 7, keyedWrite, Status, checkStore},
	Incr:         {"incr", 3, 7, keyedWrite, Status, checkArithmetic},
	Decr:         {"decr", 3, 7, keyedWrite, Status, checkArithmetic},
	Delete:       {"delete", 2, 4, keyedWrite, Status, nil},
	Touch:        {"touch", 3, 4, keyedWrite, Status, nil},
	GetAttr:      {"getattr", 2, 13, keyed, Attributes, nil},
	SetAttr:      {"setattr", 3, 7, keyed | writes, Status, nil},
	FlushAll:     {"flush_all", 1, 3, writes | takesNoReply, Status, nil},
	FlushPrefix:  {"flush_prefix", 2, 4, writes | takesNoReply, Status, nil},
	ListCreate:   {"lop create", 6, 9, keyedWrite, Status, nil},
	ListInsert:   {"lop insert", 5, 12, elementWrite, Status, checkListInsert},
	ListDelete:   {"lop delete", 4, 6, elementWrite, Status, checkListDelete},
	ListGet:      {"lop get", 4, 5, keyed, BareElements, checkTaking},
	SetCreate:    {"sop create", 6, 9, keyedWrite, Status, nil},
	SetInsert:    {"sop insert", 4, 11, elementWrite, Status, checkSetInsert},
	SetDelete:    {"sop delete", 4, 6, elementWrite, Status, checkSetDelete},
	SetExist:     {"sop exist", 4, 5, keyed | takesPipe, Status, checkSetExist},
	SetGet:       {"sop get", 4, 5, keyed, BareElements, checkTaking},
	MapCreate:    {"mop create", 6, 9, keyedWrite, Status, nil},
	MapInsert:    {"mop insert", 5, 12, elementWrite, Status, checkMapWrite},
	MapUpsert:    {"mop upsert", 5, 12, elementWrite, Status, checkMapWrite},
	MapUpdate:    {"mop update", 5, 6, elementWrite, Status, checkMapWrite},
	MapDelete:    {"mop delete", 5, 7, elementWrite, Status, checkMapFields},
	MapGet:       {"mop get", 5, 6, keyed, MapElements, checkMapFields},
	TreeCreate:   {"bop create", 6, 9, keyedWrite, Status, nil},
	TreeInsert:   {"bop insert", 5, 13, elementWrite, Status, checkTreeInsert},
	TreeUpsert:   {"bop upsert", 5, 13, elementWrite, Status, checkTreeInsert},
	TreeUpdate:   {"bop update", 5, 9, elementWrite, Status, checkTreeUpdate},
	TreeDelete:   {"bop delete", 4, 12, elementWrite, Status, checkTreeDelete},
	TreeIncr:     {"bop incr", 5, 8, elementWrite, Status, checkTreeArithmetic},
	TreeDecr:     {"bop decr", 5, 8, elementWrite, Status, checkTreeArithmetic},
	TreeGet:      {"bop get", 4, 12, keyed, TreeElements, checkTaking},
	TreeCount:    {"bop count", 4, 9, keyed, Status, nil},
	TreePosition: {"bop position", 5, 5, keyed, Status, nil},
	TreePwg:      {"bop pwg", 5, 6, keyed, TreeElements, nil},
	TreeGbp:      {"bop gbp", 5, 5, keyed, TreeElements, nil},
	TreeMGet:     {"bop mget", 6, 13, 0, Trees, checkTreeMGet},
	TreeSMGet:    {"bop smget", 6, 13, 0, MergedTrees, checkTreeMGet},
	Version:      {"version", 1, 1, adminOnly, Status, nil},
	Quit:         {"quit", 1, 1, adminOnly, Nothing, nil},
	Ready:        {"ready", 1, 1, adminOnly, Status, nil},
	Stats:        {"stats", 1, many, adminOnly, UntilClosed, nil},
	Help:         {"help", 1, many, adminOnly, UntilClosed, nil},
	Scan:         {"scan", 1, many, adminOnly, UntilClosed, nil},
	Scrub:        {"scrub", 1, many, adminOnly, UntilClosed, nil},
	Config:       {"config", 1, many, adminOnly, UntilClosed, nil},
	LongQueries:  {"lqdetect", 1, many, adminOnly, UntilClosed, nil},
	Replication:  {"replication", 2, 2, adminOnly, Status, nil},
	Shutdown:     {"shutdown", 1, many, adminOnly, UntilClosed, nil},
	ZKEnsemble:   {"zkensemble", 1, many, adminOnly, UntilClosed, nil},
	Dump:         {"dump", 1, many, adminOnly, UntilClosed, nil},
	CommandLog:   {"cmdlog", 1, many, adminOnly, UntilClosed, nil},
	SASL:         {"sasl", 2, 4, adminOnly, Status, checkSASL},
	Reload:       {"reload", 1, many, adminOnly, UntilClosed, nil},
}

// families holds how many words any subcommand of a collection may have.
var families = map[string]struct{ fewest, most int }{"lop": {4, 12}, "sop": {4, 11}, "mop": {5, 12}, "bop": {4, 13}}

var verbsByName = func() map[string]Verb {
	verbs := map[string]Verb{}
	for verb := Unknown + 1; verb < Verbs; verb++ {
		verbs[grammars[verb].name] = verb
	}
	return verbs
}()

func (v Verb) String() string { return grammars[v].name }

// Pipes reports whether the verb can be part of a pipe.
func (v Verb) Pipes() bool { return v.has(takesPipe) }

// IsAdmin reports whether the verb is about the server, and not about items.
func (v Verb) IsAdmin() bool { return v.has(adminOnly) }

// IsForValues reports whether the verb works on plain values alone.
func (v Verb) IsForValues() bool { return v >= Get && v <= Decr }

// IsCollection reports whether the verb is one of lop, sop, mop and bop.
func (v Verb) IsCollection() bool { return v >= ListCreate && v <= TreeSMGet }

// ShowsCAS reports whether the values in the reply have CAS tokens.
func (v Verb) ShowsCAS() bool { return v == Gets || v == Gats || v == MGets }

func (v Verb) has(t trait) bool { return grammars[v].traits&t != 0 }
