package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcprove/mcprove/internal/check"
	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/proc"
	"github.com/mcprove/mcprove/internal/redact"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/target"
)

// Options say how to check a fleet.
type Options struct {
	// Common is laid over each entry: the redactor and limits, the timeout of an entry that has none, more
	// settings, hosts and waivers, and whether to call at all.
	Common check.Options
	Jobs   int
	// Shard, counted from 1, of Shards is the part of the servers to check. With no shards, all are.
	Shard, Shards int
}

// Config checks the servers of a config file, side by side.
func Config(ctx context.Context, path string, options Options) (*report.Gate, error) {
	entries, err := LoadConfig(path, options.Common.Settings.Lookup)
	if err != nil {
		return nil, err
	}
	var part []*Entry
	for i, entry := range entries {
		if options.Shards == 0 || i%options.Shards == options.Shard-1 {
			part = append(part, entry)
		}
	}
	if part == nil {
		return nil, finding.New("NO_CASES_RAN", "shard %d/%d is empty, so nothing is proven", options.Shard, options.Shards).
			Try("use no more shards than there are servers, which is %d", len(entries))
	}
	result, err := Servers(ctx, part, options)
	if err != nil {
		return nil, err
	}
	result.Config = path
	if options.Shards > 0 {
		result.Shard = fmt.Sprintf("%d/%d", options.Shard, options.Shards)
	}
	hashFiles(result.Files, path)
	return result, nil
}

// Registered checks the servers that the user has registered with any host.
func Registered(ctx context.Context, options Options) (*report.Gate, error) {
	var entries []*Entry
	started := false
	for _, server := range target.AllRegistered(options.Common.Settings.Lookup) {
		entry := &Entry{Dir: ".", Problem: server.Problem}
		entry.Name, entry.Target, started = options.Common.Redactor.Excerpt(server.Name), server.Target, started || server.Problem == nil
		entries = append(entries, entry)
	}
	if !started {
		none := finding.New("SERVER_NOT_FOUND", "no host has a server that can be checked").Try("register one, as with mcprove agent mcp add")
		for _, entry := range entries {
			none.Quote(entry.Name + ": " + entry.Problem.Error())
		}
		return nil, none
	}
	result, err := Servers(ctx, entries, options)
	if err == nil {
		result.Config = "registered servers"
	}
	return result, err
}

// Servers checks servers, and reports them in the order given. Its only error is that ctx ended.
func Servers(ctx context.Context, entries []*Entry, options Options) (*report.Gate, error) {
	result := &report.Gate{Time: time.Now(), Servers: make([]*report.Check, len(entries)), Files: map[string]string{}}
	places, ports := make(chan struct{}, max(options.Jobs, 1)), map[string]*sync.Mutex{}
	var all sync.WaitGroup
	for i, entry := range entries {
		prepared, item, err := entry.prepare(options.Common, result.Files)
		if err != nil {
			result.Servers[i] = Failed(entry.Name, entry.describe(options.Common.Redactor), item, options.Common.Redactor.Finding(finding.From(err)))
			continue
		}
		// Servers that are started on one port take turns.
		turn := new(sync.Mutex)
		if t := prepared.Target; t.Command != "" && t.URL != "" {
			endpoint, _ := t.Endpoint()
			turn = cmp.Or(ports[endpoint.URL.Port()], turn)
			ports[endpoint.URL.Port()] = turn
		}
		places <- struct{}{}
		all.Go(func() {
			defer func() { <-places }()
			turn.Lock()
			defer turn.Unlock()
			result.Servers[i], _ = check.Run(ctx, prepared) // the target has been checked, so only ctx can fail it
		})
	}
	all.Wait()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	for _, server := range result.Servers {
		for _, f := range server.Findings {
			f.Server = server.Name
		}
	}
	result.Duration = time.Since(result.Time)
	return result, nil
}

// Failed is the report of a server whose check could not begin. The finding must have been masked.
func Failed(name, target, item string, f *finding.Finding) *report.Check {
	result := &report.Check{Name: name, Target: target, Time: time.Now(), Findings: []*finding.Finding{f}}
	if item != check.ItemTarget {
		result.Items = []report.Item{{Name: check.ItemTarget, Message: target}}
	}
	result.Items = append(result.Items, report.Item{Name: item, Message: f.Message, Findings: result.Findings})
	return result
}

func (e *Entry) describe(r *redact.Redactor) string {
	if e.Written != "" || e.Target.IsZero() {
		return r.Text(e.Written)
	}
	return r.Describe(e.Target.Command, e.Target.Args, e.Target.URL)
}

// prepare reads the entry's files. With an error it names the check that has failed.
func (e *Entry) prepare(common check.Options, hashes map[string]string) (options check.Options, item string, err error) {
	e.Target.Teach(common.Redactor)
	if e.Problem != nil {
		return options, check.ItemTarget, e.Problem
	}
	options = e.Options
	options.Options, options.OnStep = common.Options, common.OnStep
	options.Timeout, options.NoCalls = cmp.Or(e.Timeout, common.Timeout), e.NoCalls || common.NoCalls
	options.Hosts, options.Waivers = slices.Concat(e.Hosts, common.Hosts), slices.Concat(e.Waivers, common.Waivers)
	if options.Target, err = e.Resolve(); err == nil && e.Dir != "" {
		// Headers and OAuth on the command line were not given for any one of these servers.
		over := common.Settings
		over.Headers, over.OAuth, over.Transport = nil, e.Target.OAuth, ""
		options.Target = options.Target.With(over)
	}
	if err == nil {
		_, err = options.Target.Endpoint()
		err = cmp.Or(err, options.CheckSession(options.Target))
	}
	if err != nil {
		return options, check.ItemTarget, err
	}
	if e.SidecarFile == "" && e.ProbeTools && exists(defaultSidecar) {
		e.SidecarFile = defaultSidecar
	}
	hashFiles(hashes, e.SidecarFile, e.LockFile)
	if e.SidecarFile != "" {
		if options.Sidecar, err = LoadSidecar(e.SidecarFile, e.Identities); err != nil {
			return options, check.ItemSidecar, err
		} else if f := unfinished(options.Sidecar); f != nil {
			return options, check.ItemSidecar, f
		}
	}
	if e.LockFile != "" {
		if options.Lock, err = check.LoadLock(e.LockFile); err != nil {
			return options, check.ItemLock, err
		}
	}
	options.Suites, err = e.suites(common, hashes)
	return options, check.ItemSuites, err
}

func (e *Entry) suites(common check.Options, hashes map[string]string) (suites []*suite.Suite, err error) {
	files, err := suite.Find(e.SuitePaths)
	for i := 0; i < len(files) && err == nil; i++ {
		var s *suite.Suite
		s, err = suite.Load(files[i], suite.Context{Settings: common.Settings, Overridden: true, Identities: e.Identities})
		suites = append(suites, s)
	}
	hashFiles(hashes, files...)
	return suites, err
}

func hashFiles(hashes map[string]string, paths ...string) {
	for _, path := range paths {
		if file, err := os.Open(path); err == nil {
			sum := sha256.New()
			if _, err := io.Copy(sum, io.LimitReader(file, document.MaxFileSize)); err == nil {
				hashes[filepath.ToSlash(path)] = fmt.Sprintf("sha256:%x", sum.Sum(nil))
			}
			_ = file.Close()
		}
	}
}

// Origin says which commit and which CI run a check belongs to, where that can be told.
func Origin(ctx context.Context) (origin report.Origin) {
	if origin.Commit = cmp.Or(os.Getenv("GITHUB_SHA"), os.Getenv("CI_COMMIT_SHA")); origin.Commit == "" {
		if log, err := proc.Run(ctx, proc.Command{Name: "git", Args: []string{"rev-parse", "HEAD"}}); err == nil {
			origin.Commit = strings.Join(log.Lines(), "")
		}
	}
	origin.Run = os.Getenv("CI_PIPELINE_ID")
	if os.Getenv("GITHUB_RUN_ID") != "" {
		origin.Run = os.Getenv("GITHUB_RUN_ID") + "." + cmp.Or(os.Getenv("GITHUB_RUN_ATTEMPT"), "1")
	}
	return origin
}
