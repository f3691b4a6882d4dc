package cli

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/run"
	"github.com/mcprove/mcprove/internal/suite"
)

const pollEvery = 250 * time.Millisecond

// stamps holds the size and time of files by path.
type stamps map[string][2]int64

// stampFiles looks at files, and at those under folders, up to a number that keeps looking cheap.
func stampFiles(paths []string) stamps {
	const most = 20000
	found := stamps{}
	for _, root := range paths {
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || len(found) >= most:
				return fs.SkipAll
			case entry.IsDir() && path != root && suite.Unsearched(entry.Name()):
				return fs.SkipDir
			}
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && (path == root || !strings.HasPrefix(entry.Name(), ".")) {
				found[filepath.Clean(path)] = [2]int64{info.Size(), info.ModTime().UnixNano()}
			}
			return nil
		})
	}
	return found
}

// changed returns the paths that differ between two looks, in order.
func (before stamps) changed(after stamps) (paths []string) {
	all := maps.Clone(before)
	maps.Copy(all, after)
	for path := range all {
		if before[path] != after[path] {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// watched returns the suites, and the servers' folders and the files on their command lines.
func watched(paths []string, options run.Options) []string {
	all := slices.Concat(paths, options.Settings.EnvFiles)
	files, _ := suite.Find(paths)
	for _, file := range files {
		server := options.Target
		if s, err := suite.Load(file, suite.Context{Settings: options.Settings}); err == nil && server.IsZero() {
			server = s.Server
		}
		if server.Mock != "" {
			all = append(all, server.Mock)
		} else if server.Command != "" {
			all = append(all, filepath.Join(server.Cwd, "."))
		}
		for _, word := range append([]string{server.Command}, server.Args...) {
			if !filepath.IsAbs(word) {
				word = filepath.Join(server.Cwd, word)
			}
			if info, err := os.Stat(word); err == nil && !info.IsDir() {
				all = append(all, word)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// isSource tells a file that a person edits from one that a run may write.
func isSource(path string) bool {
	return suite.IsSuiteName(path) || slices.Contains(strings.Fields(".js .mjs .cjs .ts .mts .py .go .rs .java .kt .cs .rb .php .sh"), filepath.Ext(path))
}

// watch runs the suites again after each change. What changes during a run counts only if it is a suite or source
// code, so that a server's own data and our reports set off no endless loop.
func (a *app) watch(ctx context.Context, f *testFlags, options run.Options) error {
	for {
		paths := watched(f.paths, options)
		before := stampFiles(paths)
		if err := a.test(ctx, f, options); ctx.Err() != nil {
			return errReported
		} else if err != nil && !errors.Is(err, errReported) {
			a.fail(finding.From(err))
		}
		settled := stampFiles(paths)
		changed := slices.DeleteFunc(before.changed(settled), func(path string) bool { return !isSource(path) })
		a.err.Notice("watching for changes; Ctrl-C stops")
		for len(changed) == 0 {
			select {
			case <-ctx.Done():
				return errReported
			case <-time.After(pollEvery):
				changed = slices.DeleteFunc(settled.changed(stampFiles(paths)), isOwnOutput)
			}
		}
		a.err.Notice("%s changed", finding.List(changed))
	}
}

// isOwnOutput reports whether our stdout or stderr goes to a file.
func isOwnOutput(path string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		own, err := stream.Stat()
		return err == nil && os.SameFile(info, own)
	})
}
