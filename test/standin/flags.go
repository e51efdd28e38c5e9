package main

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"
)

type settings struct {
	listenIP         net.IP
	port             int
	socketPath       string
	memlimit         int
	maxConnections   int
	threads          int
	maxItemSize      int
	stickyLimit      int
	ensemble         string
	sessionTimeout   time.Duration
	canScrub         bool
	noCAS            bool
	startsWithSASL   bool
	verbosityAtStart int64
	// cannotSwitchOver is asked for by "switchover=off" in the replication settings. Their real format is not public.
	cannotSwitchOver bool
}

const (
	flagsWithValue = "abcefglmnopstuzBDEIPRUX"
	flagsAlone     = "dkqrLM"
)

// parseFlags reads the command line as getopt does, and exits on what the real server refuses.
func parseFlags(args []string) settings {
	s := settings{port: 11211, memlimit: 64 << 20, maxConnections: 1024, threads: 4, maxItemSize: 1 << 20, sessionTimeout: 30 * time.Second}
	for i := 0; i < len(args); i++ {
		for letters, isFlag := strings.CutPrefix(args[i], "-"); isFlag && letters != ""; {
			letter := letters[0]
			letters = letters[1:]
			switch {
			case letter == 'h':
				fmt.Println("arcus-memcached", version)
				fmt.Print(either(before116, "", "-S            Require SASL authentication\n"))
				os.Exit(0)
			case letter == 'v':
				s.verbosityAtStart++
			case letter == 'S' && !before116:
				s.startsWithSASL = true
			case letter == 'S':
				exit(exitUsage, "this server is built without SASL")
			case letter == 'C':
				s.noCAS = true
			case strings.IndexByte(flagsAlone, letter) >= 0:
			case strings.IndexByte(flagsWithValue, letter) < 0 || letters == "" && i+1 == len(args):
				exit(1, "illegal argument -%c", letter)
			default:
				if letters == "" {
					i++
					letters = args[i]
				}
				s.set(letter, letters)
				letters = ""
			}
		}
	}
	if s.stickyLimit > s.memlimit {
		exit(1, "the sticky limit exceeds the memory limit")
	}
	return s
}

func (s *settings) set(letter byte, value string) {
	number, _ := strconv.Atoi(strings.TrimSpace(value))
	if number <= 0 && strings.IndexByte("gmnRt", letter) >= 0 {
		exit(1, "-%c must be greater than 0", letter)
	}
	switch letter {
	case 'l':
		s.listenIP = net.ParseIP(value)
	case 'p':
		s.port = number
	case 's':
		s.socketPath = value
	case 'm':
		s.memlimit = number << 20
	case 'g':
		s.stickyLimit = number << 20
	case 'c':
		s.maxConnections = number
	case 't':
		s.threads = number
	case 'z':
		s.ensemble = value
	case 'o':
		if number >= 10 && number <= 2000 {
			s.sessionTimeout = time.Duration(number) * time.Second
		}
	case 'I':
		if s.maxItemSize = number; number < 20<<10 || number > 128<<20 {
			exit(1, "-I must be from 20 KB to 128 MB")
		}
	case 'e':
		s.readEngineOptions(value)
	case 'E', 'X':
		s.load(value)
	}
}

func (s *settings) load(library string) {
	if _, err := os.Stat(library); err != nil {
		exit(1, "failed to open library %s", library)
	}
	s.canScrub = s.canScrub || strings.HasSuffix(library, "ascii_scrub.so")
}

func (s *settings) readEngineOptions(options string) {
	for option := range strings.SplitSeq(options, ";") {
		s.noCAS = s.noCAS || option == "use_cas=false"
		if file, ok := strings.CutPrefix(option, "replication_config_file="); ok {
			text, err := os.ReadFile(file)
			if err != nil || !enterprise {
				exit(1, "cannot use %s", option)
			}
			s.cannotSwitchOver = strings.Contains(string(text), "switchover=off")
		}
	}
}
