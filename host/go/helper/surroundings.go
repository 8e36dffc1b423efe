package main

import "regexp"

// surroundings has the wrapper in package trace for each function that depends on more than its arguments.
var surroundings = []struct {
	names   *regexp.Regexp
	wrapper string
}{
	{regexp.MustCompile(`^time\.Now$`), "Now"},
	{regexp.MustCompile(`^time\.Since$`), "Since"},
	{regexp.MustCompile(`^time\.Until$`), "Until"},
	{regexp.MustCompile(`^time\.Sleep$`), "Sleep"},
	{regexp.MustCompile(`^time\.(After|AfterFunc|Tick|NewTimer|NewTicker)$`), "Timer"},
	{regexp.MustCompile(`^os\.Environ$`), "Environ"},
	{regexp.MustCompile(`^runtime\.Caller$`), "Caller"},
	{regexp.MustCompile(`^runtime\.Callers$`), "Callers"},
	{regexp.MustCompile(`^((os|io/ioutil)\.(Open|OpenFile|Create|ReadFile|WriteFile|Stat|Lstat|ReadDir|Remove|RemoveAll|Rename|Mkdir|MkdirAll|Chmod|Truncate)|path/filepath\.(Walk|WalkDir|Glob))$`), "Files"},
	{regexp.MustCompile(`^(os\.(Create|Mkdir)Temp|io/ioutil\.Temp\w+)$`), "Temporary"},
	{regexp.MustCompile(`^os\.Getp?pid$`), "Pid"},
	{regexp.MustCompile(`^(os\.(Hostname|Gete?[ug]id)|runtime\.(NumCPU|Version))$`), "Identity"},
	{regexp.MustCompile(`^os\.(Exit|Is\w+|Expand(Env)?|New\w*Error|Getenv|LookupEnv)$`), ""},
	{regexp.MustCompile(`^(os\.(Get\w+|Executable|TempDir|User\w+)|os/user\.\w+|net\.Interface\w*|runtime\.(Num\w+|Stack|GO\w+)|runtime/debug\.\w+|path/filepath\.Abs)$`), "Machine"},
	{regexp.MustCompile(`^((os|os/exec|os/signal|syscall|plugin|golang\.org/x/sys/\w+)\.\w+|net\.(Dial|Listen|Lookup|Resolve)\w*|net/http\.(Listen|ServeFile)\w*|path/filepath\.EvalSymlinks|database/sql\.Open)$`), "Outside"},
}

func wrapperOf(qualified string) string {
	for _, one := range surroundings {
		if one.names.MatchString(qualified) {
			return one.wrapper
		}
	}
	return ""
}
